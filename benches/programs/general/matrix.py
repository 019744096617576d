import sys
from operator import mul

size = int(sys.argv[1])


def matrix(step: int) -> list[list[float]]:
    return [[(i * step + j) % 17 / 4 for j in range(size)] for i in range(size)]


columns = list(zip(*matrix(5)))
result = [[sum(map(mul, left, column)) for column in columns] for left in matrix(3)]
print(f"{sum(result[i][i] for i in range(size)):.4f}")
