import sys
from collections.abc import Callable

Step = Callable[[int], int]


def counter(value: int) -> Step:
    def advance(step: int) -> int:
        nonlocal value
        value += step
        return value

    return advance


def compose(first: Step, second: Step) -> Step:
    return lambda x: second(first(x))


def wrap(x: int) -> int:
    return x % 1009


print(sum(sum(map(compose(counter(i), wrap), range(8))) for i in range(int(sys.argv[1]))))
