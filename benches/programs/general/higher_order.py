import sys
from collections.abc import Callable


def mapped(items: list[int], change: Callable[[int], int]) -> list[int]:
    return [change(item) for item in items]


def folded(items: list[int], total: int, combine: Callable[[int, int], int]) -> int:
    for item in items:
        total = combine(total, item)
    return total


def scaler(factor: int) -> Callable[[int], int]:
    return lambda x: x * factor % 10007


def square(x: int) -> int:
    return x * x


def plus(a: int, b: int) -> int:
    return a + b


def larger(a: int, b: int) -> int:
    return a if a > b else b


def checksum(passes: int) -> int:
    numbers, total = list(range(1000)), 0
    for factor in range(passes):
        scaled = mapped(numbers, scaler(factor))
        total = (total + folded(mapped(scaled, square), 0, plus) + folded(scaled, 0, larger)) % 1000003
    return total


print(checksum(int(sys.argv[1])))
