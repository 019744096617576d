/** @typedef {{key: number, left: Tree, right: Tree} | null} Tree */
/** @type {(tree: Tree, key: number) => Tree} */
function insert(tree, key) {
  if (tree === null) return { key, left: null, right: null };
  if (key < tree.key) tree.left = insert(tree.left, key);
  else if (key > tree.key) tree.right = insert(tree.right, key);
  return tree;
}

/** @type {(tree: Tree, depth: number) => number} */
function depths(tree, depth) {
  return tree === null ? 0 : depth + depths(tree.left, depth + 1) + depths(tree.right, depth + 1);
}

const size = Number(process.argv[2]);
let root = null, seed = 1;
for (let i = 0; i < size; i++) {
  seed = (seed * 48271) % 2147483647;
  root = insert(root, seed % 1000000 | 0);
}
console.log(depths(root, 1));
