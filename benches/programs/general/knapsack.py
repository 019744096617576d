import sys

CAPACITY = 20000


def best_worth(items: int) -> int:
    best = [0] * (CAPACITY + 1)
    for item in range(items):
        weight, worth = item * 37 % 211 + 5, item * 91 % 307 + 1
        for room in range(CAPACITY, weight - 1, -1):
            taken = best[room - weight] + worth
            if taken > best[room]:
                best[room] = taken
    return best[CAPACITY]


print(best_worth(int(sys.argv[1])))
