import sys

size = int(sys.argv[1])
print(sum(1 for parcel in range(size) for item in range(parcel % 16) if (parcel + item * item) % 3 == 0))
