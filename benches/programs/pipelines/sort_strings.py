import sys

names = sorted(f"report-{i * 7919 % 1000003}.txt" for i in range(int(sys.argv[1])))
print(names[0], names[len(names) // 2], names[-1])
