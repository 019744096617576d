/** @typedef {{kind: string, value?: number, name?: string, operand?: Node, left?: Node, right?: Node}} Node */
/** @type {(depth: number, seed: number) => Node} */
function expression(depth, seed) {
  if (depth === 0) {
    return seed % 3 === 0 ? { kind: "number", value: seed % 10 } : { kind: "name", name: ["x", "y"][seed % 2] };
  }
  if (seed % 7 === 0) return { kind: "double", operand: expression(depth - 1, seed + 3) };
  return {
    kind: ["add", "multiply", "larger"][seed % 3],
    left: expression(depth - 1, seed * 2 + 1),
    right: expression(depth - 1, seed * 3 + 2),
  };
}

/** @type {(node: Node, names: Record<string, number>) => number} */
function evaluate(node, names) {
  const kind = node.kind;
  if (kind === "number") return node.value;
  if (kind === "name") return names[node.name];
  if (kind === "double") return evaluate(node.operand, names) * 2;
  const left = evaluate(node.left, names), right = evaluate(node.right, names);
  if (kind === "add") return left + right;
  if (kind === "multiply") return (left % 1009) * (right % 1009);
  return Math.max(left, right);
}

const size = Number(process.argv[2]), tree = expression(11, 1);
let total = 0;
for (let i = 0; i < size; i++) total += evaluate(tree, { x: i, y: i % 13 });
console.log(total);
