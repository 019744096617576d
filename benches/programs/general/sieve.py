import sys


def count_primes(limit: int) -> int:
    is_prime = [True] * limit
    found = 0
    for n in range(2, limit):
        if is_prime[n]:
            found += 1
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
    return found


print(sum(count_primes(500000 + step) for step in range(int(sys.argv[1]))))
