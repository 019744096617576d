import sys


def count_words(size: int) -> dict[str, int]:
    vocabulary = [f"word{i * 7}" for i in range(5000)]
    counts: dict[str, int] = {}
    seed = 1
    for _ in range(size):
        seed = (seed * 75 + 74) % 65537
        word = vocabulary[seed % 5000]
        counts[word] = counts.get(word, 0) + 1
    return counts


found = count_words(int(sys.argv[1]))
print(len(found), found["word0"], found["word700"])
