/** @typedef {{left: Tree | null, right: Tree | null}} Tree */
/** @type {(depth: number) => Tree} */
function grow(depth) {
  return depth === 0 ? { left: null, right: null } : { left: grow(depth - 1), right: grow(depth - 1) };
}

/** @type {(tree: Tree) => number} */
function nodes(tree) {
  return tree.left === null ? 1 : 1 + nodes(tree.left) + nodes(tree.right);
}

const size = Number(process.argv[2]), lasting = grow(16);
let total = 0;
for (let i = 0; i < size; i++) total += nodes(grow(12 + (i % 4)));
console.log(`${total} ${nodes(lasting)}`);
