import sys


def checksum(size: int) -> int:
    total = 7
    for i in range(size):
        total = (total * 31 + i % 251) % 1000003
    return total


print(checksum(int(sys.argv[1])))
