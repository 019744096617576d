import sys

SIZE = 128

Grid = list[list[int]]


def neighbours(grid: Grid, y: int, x: int) -> int:
    found = -grid[y][x]
    for dy in (-1, 0, 1):
        for dx in (-1, 0, 1):
            found += grid[(y + dy + SIZE) % SIZE][(x + dx + SIZE) % SIZE]
    return found


def count_births(generations: int) -> int:
    grid = [[(y * y + x * 7 + y * x) % 5 % 2 for x in range(SIZE)] for y in range(SIZE)]
    births = 0
    for _ in range(generations):
        following: Grid = []
        for y in range(SIZE):
            row: list[int] = []
            for x in range(SIZE):
                around = neighbours(grid, y, x)
                if around == 3 or (around == 2 and grid[y][x] == 1):
                    row.append(1)
                    births += 1 - grid[y][x]
                else:
                    row.append(0)
            following.append(row)
        grid = following
    return births


print(count_births(int(sys.argv[1])))
