import sys

size = int(sys.argv[1])
print(sum(sum([i + step for i in range(size)]) for step in range(50)))
