import sys

visitors = list(dict.fromkeys(f"visitor-{i * 613 % 100003}" for i in range(int(sys.argv[1]))))
print(len(visitors), visitors[-1])
