import json
import sys

with open(sys.argv[1], encoding="utf-8") as document:
    events = json.load(document)["events"]
print(len(events), sum(event["user"]["id"] for event in events if event["millis"] > 900))
