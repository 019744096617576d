import sys

Tree = tuple["Tree | None", "Tree | None"]


def grow(depth: int) -> Tree:
    return (None, None) if depth == 0 else (grow(depth - 1), grow(depth - 1))


def nodes(tree: Tree) -> int:
    left, right = tree
    return 1 if left is None or right is None else 1 + nodes(left) + nodes(right)


lasting = grow(16)
print(sum(nodes(grow(12 + i % 4)) for i in range(int(sys.argv[1]))), nodes(lasting))
