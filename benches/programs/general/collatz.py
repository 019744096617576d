import sys


def chain(n: int) -> int:
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n & 1 else n >> 1
        steps += 1
    return steps


winner = max(range(1, int(sys.argv[1])), key=chain)
print(winner, chain(winner))
