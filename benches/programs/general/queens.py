import sys


def is_safe(placed: list[int], column: int) -> bool:
    row = len(placed)
    for earlier, taken in enumerate(placed):
        if taken == column or abs(taken - column) == row - earlier:
            return False
    return True


def solutions(placed: list[int], size: int) -> int:
    if len(placed) == size:
        return 1
    return sum(solutions([*placed, column], size) for column in range(size) if is_safe(placed, column))


print(solutions([], int(sys.argv[1])))
