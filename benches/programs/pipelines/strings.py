import sys

zones = ["north", "south", "east", "west", "central"]
names = (f"node-{i}.{zones[i % 5]}" for i in range(int(sys.argv[1])))
loud = (name.upper() for name in names if "7" in name and not name.endswith("west"))
print(sum(len(name) for name in loud if not name.startswith("NODE-1")))
