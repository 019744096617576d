import sys
from math import isqrt

print(sum(all(n % divisor for divisor in range(2, isqrt(n) + 1)) for n in range(4, int(sys.argv[1]))))
