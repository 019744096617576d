import sys


def stays(re: float, im: float) -> bool:
    x = y = 0.0
    for _ in range(100):
        x, y = x * x - y * y + re, 2.0 * x * y + im
        if x * x + y * y > 4.0:
            return False
    return True


size = int(sys.argv[1])
print(sum(stays(2.0 * c / size - 1.5, 2.0 * r / size - 1.0) for r in range(size) for c in range(size)))
