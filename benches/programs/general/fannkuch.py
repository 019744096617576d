import sys
from itertools import permutations


def fannkuch(size: int) -> tuple[int, int]:
    total = most = 0
    for order in permutations(range(size)):
        stack, done = list(order), 0
        while top := stack[0]:
            stack[: top + 1] = stack[top::-1]
            done += 1
        total += done
        most = max(most, done)
    return total, most


print(*fannkuch(int(sys.argv[1])))
