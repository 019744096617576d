import sys
from math import sqrt


def entry(i: int, j: int) -> float:
    return 1.0 / ((i + j) * (i + j + 1) * 0.5 + i + 1)


def times_both(vector: list[float]) -> list[float]:
    rows = range(len(vector))
    half = [sum(entry(i, j) * x for j, x in enumerate(vector)) for i in rows]
    return [sum(entry(j, i) * x for j, x in enumerate(half)) for i in rows]


u = v = [1.0] * int(sys.argv[1])
for _ in range(10):
    v = times_both(u)
    u = times_both(v)
print(f"{sqrt(sum(a * b for a, b in zip(u, v)) / sum(b * b for b in v)):.9f}")
