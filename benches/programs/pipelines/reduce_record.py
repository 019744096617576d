import sys


def summarise(size: int) -> tuple[int, int, int]:
    count = total = squares = 0
    for i in range(size):
        n = i * 13 % 1013
        if n > 10:
            count += 1
            total += n
            squares += n * n
    return count, total, squares


print(*summarise(int(sys.argv[1])))
