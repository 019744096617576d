import sys


def strand(size: int, seed: int) -> str:
    return "".join("ACGT"[(seed := (seed * 75 + 74) % 65537) % 4] for _ in range(size))


def distance(a: str, b: str) -> int:
    above = list(range(len(b) + 1))
    for i, letter in enumerate(a):
        row = [i + 1]
        for j, other in enumerate(b):
            row.append(min(above[j] + (letter != other), above[j + 1] + 1, row[j] + 1))
        above = row
    return above[-1]


letters = int(sys.argv[1])
print(distance(strand(letters, 1), strand(letters, 2)))
