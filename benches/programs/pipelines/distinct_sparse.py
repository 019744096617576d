import sys

print(len({i * i % 400009 * 5003 for i in range(int(sys.argv[1]))}))
