import json
import sys

with open(sys.argv[1], encoding="utf-8") as lines:
    errors = (e for e in map(json.loads, lines) if e["level"] == "error" and e["user"]["plan"] != "free")
    print(sum(event["millis"] + len(event["tags"]) for event in errors))
