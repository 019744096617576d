import sys

sentences = [
    "the quick brown fox jumps over the lazy dog",
    "pack my box with five dozen liquor jugs",
    "how vexingly quick daft zebras jump",
]
lines = (f"{sentences[i % 3]} {i}" for i in range(int(sys.argv[1])))
print(sum(len(word) for line in lines for word in line.split(" ") if len(word) > 4))
