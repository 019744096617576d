from __future__ import annotations

import sys


class Tree:
    __slots__ = ("key", "left", "right")

    def __init__(self, key: int) -> None:
        self.key = key
        self.left: Tree | None = None
        self.right: Tree | None = None


def insert(tree: Tree | None, key: int) -> Tree:
    if tree is None:
        return Tree(key)
    if key < tree.key:
        tree.left = insert(tree.left, key)
    elif key > tree.key:
        tree.right = insert(tree.right, key)
    return tree


def depths(tree: Tree | None, depth: int) -> int:
    return 0 if tree is None else depth + depths(tree.left, depth + 1) + depths(tree.right, depth + 1)


root, seed = None, 1
for _ in range(int(sys.argv[1])):
    seed = seed * 48271 % 2147483647
    root = insert(root, seed % 1000000)
print(depths(root, 1))
