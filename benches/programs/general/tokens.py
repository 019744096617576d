import sys


def tokens(text: str) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    at, end = 0, len(text)
    while at < end:
        start = at
        at += 1
        if text[start] in "0123456789":
            while at < end and text[at] in "0123456789":
                at += 1
            found.append(("number", text[start:at]))
        elif text[start] != " ":
            found.append(("sign", text[start]))
    return found


def checksum(passes: int) -> int:
    source = " + ".join(f"({i * 7919} * 31) - 4" for i in range(3000))
    return sum(int(text) % 10 if kind == "number" else 1 for _ in range(passes) for kind, text in tokens(source))


print(checksum(int(sys.argv[1])))
