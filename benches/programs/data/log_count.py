import sys

with open(sys.argv[1], encoding="utf-8") as log:
    print(sum(1 for line in log if "curl" in line))
