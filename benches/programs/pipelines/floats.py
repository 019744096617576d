import sys
from math import sqrt


def area(steps: int) -> float:
    width = 1 / steps
    total = 0.0
    for i in range(steps):
        x = (i + 0.5) * width
        y = sqrt(1.0 - x * x)
        if y > 0.25:
            total += y * width
    return total


print(f"{area(int(sys.argv[1])):.9f}")
