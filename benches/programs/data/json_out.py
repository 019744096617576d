import json
import sys

levels = ["debug", "info", "warn", "error"]
for i in range(int(sys.argv[1])):
    event = {"id": i, "level": levels[i % 4], "user": {"name": f"user{i % 977}"}, "codes": [i % 7, i % 11]}
    sys.stdout.write(json.dumps(event) + "\n")
