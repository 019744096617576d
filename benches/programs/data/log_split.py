import sys

sent: dict[str, int] = {}
with open(sys.argv[1], encoding="utf-8") as log:
    for line in log:
        fields = line.split(" ")
        sent[fields[8]] = sent.get(fields[8], 0) + int(fields[9])
for status, total in sent.items():
    print(status, total)
