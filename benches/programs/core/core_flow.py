import sys

doubled = (i * 2 for i in range(int(sys.argv[1])))
values = list(dict.fromkeys(n for n in doubled if n % 3 == 0))
print(len(values))
