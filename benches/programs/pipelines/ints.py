import sys

steps = (i * 3 + 1 for i in range(int(sys.argv[1])))
print(sum(n % 1000 for n in steps if n % 7 != 0))
