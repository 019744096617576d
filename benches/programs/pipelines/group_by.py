import sys
from collections import defaultdict

sensors = [f"sensor-{i}" for i in range(1000)]
groups: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
for i in range(int(sys.argv[1])):
    reading = (sensors[i * 31 % 1000], i * 17 % 1009)
    groups[reading[0]].append(reading)
total = 0
for group in groups.values():
    mean = sum(value for _, value in group) / len(group)
    total += sum(value > mean for _, value in group)
print(total)
