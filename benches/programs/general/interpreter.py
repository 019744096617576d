import sys
from typing import Any

Node = tuple[Any, ...]


def expression(depth: int, seed: int) -> Node:
    if depth == 0:
        return ("number", seed % 10) if seed % 3 == 0 else ("name", "xy"[seed % 2])
    if seed % 7 == 0:
        return "double", expression(depth - 1, seed + 3)
    kind = ("add", "multiply", "larger")[seed % 3]
    return kind, expression(depth - 1, seed * 2 + 1), expression(depth - 1, seed * 3 + 2)


def evaluate(node: Node, names: dict[str, int]) -> int:
    kind = node[0]
    if kind == "number":
        return node[1]
    if kind == "name":
        return names[node[1]]
    if kind == "double":
        return evaluate(node[1], names) * 2
    left, right = evaluate(node[1], names), evaluate(node[2], names)
    if kind == "add":
        return left + right
    return (left % 1009) * (right % 1009) if kind == "multiply" else max(left, right)


tree = expression(11, 1)
print(sum(evaluate(tree, {"x": i, "y": i % 13}) for i in range(int(sys.argv[1]))))
