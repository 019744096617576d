"""Large generated programs. The argument chooses one function to call, so all of them are reachable."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from random import Random
from string import Template

from . import templates
from .session import Session

VERBS = "load check price merge rank parse audit route count split".split()
NOUNS = "order user invoice report ticket batch shard quota region vendor weight stock".split()
NAMES_PER_LINE = 8
CHOICE = "7"
"""The argument: which function to call."""


def functions(lines: int, random: Random) -> tuple[list[str], templates.Twins]:
    """Names and definitions that, with a List of the names, fill about `lines` lines of HHY."""
    names: list[str] = []
    hhy, lua, py = [], [], []
    callee, written = "", 0.0
    while written < lines:
        name = f"{random.choice(VERBS)}_{random.choice(NOUNS)}_{len(names)}"
        template = (
            templates.CALLER if callee and random.randrange(6) == 0 else random.choice(templates.LEAVES)
        )
        blanks = {
            "name": name,
            "callee": callee,
            "a": random.randrange(100),
            "b": random.randrange(2, 12),
            "c": random.randrange(12, 2000),
            "key": random.choice(NOUNS),
            "text": f"cannot {random.choice(VERBS)} {random.choice(NOUNS)} {random.randrange(100)}",
        }
        hhy.append(Template(template.hhy).substitute(blanks))
        lua.append(Template(template.lua).substitute(blanks))
        py.append(Template(template.py).substitute(blanks))
        names.append(name)
        callee = callee if template is templates.CALLER else name
        written += template.hhy.count("\n") + 1 + 1 / NAMES_PER_LINE
    return names, templates.Twins("\n".join(hhy), "\n".join(lua), "\n".join(py))


def listed(items: list[str]) -> str:
    rows = (items[start : start + NAMES_PER_LINE] for start in range(0, len(items), NAMES_PER_LINE))
    return "[\n" + "".join(f"    {', '.join(row)},\n" for row in rows) + "]"


def generate(session: Session, name: str, files: Callable[[], dict[str, str]]) -> Path:
    """The folder's `main.hhy`. The folder is made anew whenever the generator changes."""

    def write(folder: Path) -> None:
        folder.mkdir()
        for file, text in files().items():
            (folder / file).write_text(text, encoding="utf-8")

    version = hashlib.sha256(Path(__file__).read_bytes() + Path(templates.__file__).read_bytes()).hexdigest()
    return session.generated(f"{name}-{version[:8]}", write) / "main.hhy"


def one_line(session: Session) -> Path:
    return generate(
        session, "one-line", lambda: {"main.hhy": 'print("hello")\n', "main.lua": 'print("hello")\n'}
    )


def one_file(session: Session, lines: int) -> Path:
    """With a twin, `main.lua`."""

    def files() -> dict[str, str]:
        names, code = functions(lines, Random(1))
        return {
            "main.hhy": f"{code.hhy}\nlet handlers = {listed(names)}\nprint(handlers[to_int(args[0])](20))\n",
            "main.lua": f"local M = {{}}\n\n{code.lua}\nprint(M[arg[2] or '{names[int(CHOICE)]}'](20))\n",
        }

    return generate(session, f"one-file-{lines}", files)


def many_modules(session: Session, lines: int, count: int) -> Path:
    """With a twin, `main.py`, and its modules."""

    def files() -> dict[str, str]:
        random, modules = Random(1), [f"part{number}" for number in range(count)]
        texts = {}
        for module in modules:
            names, code = functions(lines // count, random)
            texts[f"{module}.hhy"] = f"{code.hhy}\nexport let handlers = {listed(names)}\n"
            texts[f"{module}.py"] = f"{code.py}\nhandlers = {listed(names)}\n"
        tables = listed([f"{module}.handlers" for module in modules])
        texts["main.hhy"] = "".join(f'import "{module}.hhy" as {module}\n' for module in modules) + (
            f"let tables = {tables}\nlet choice = to_int(args[0])\nprint(tables[choice][choice](20))\n"
        )
        texts["main.py"] = "".join(f"import {module}\n" for module in ["sys", *modules]) + (
            f"tables = {tables}\nchoice = int(sys.argv[1])\nprint(tables[choice][choice](20))\n"
        )
        return texts

    return generate(session, f"modules-{count}-{lines}", files)


def huge_function(session: Session, lines: int) -> Path:
    def files() -> dict[str, str]:
        steps = "".join(
            f"    let step{n} = total * {n % 7 + 2} + {n % 1000}\n    if step{n} % 3 == {n % 3} {{\n"
            f"        total = step{n} % 9973\n    }}\n"
            for n in range(lines // 4)
        )
        body = f"fn work(start) {{\n    let mut total = start\n{steps}    return total\n}}\n"
        return {"main.hhy": f"{body}print(work(to_int(args[0])))\n"}

    return generate(session, f"function-{lines}", files)


def huge_list(session: Session, lines: int) -> Path:
    def files() -> dict[str, str]:
        items = "".join(f'    [{n}, "item {n % 5000}", choice + {n % 9}],\n' for n in range(lines))
        return {"main.hhy": f"let choice = to_int(args[0])\nlet items = [\n{items}]\nprint(items[choice])\n"}

    return generate(session, f"list-{lines}", files)


def else_if_chains(session: Session, lines: int) -> Path:
    """Twenty-five chains, since the language bounds the length of one at about 4,000."""

    def files() -> dict[str, str]:
        names = [f"chain{number}" for number in range(25)]
        arms = " else ".join(
            f"if code == {n} {{\n        return {n * 7 % 1000}\n    }}" for n in range(lines // 50)
        )
        chains = "".join(f"fn {name}(code) {{\n    {arms}\n}}\n" for name in names)
        return {"main.hhy": f"{chains}let choice = to_int(args[0])\nprint({listed(names)}[choice](choice))\n"}

    return generate(session, f"chains-{lines}", files)
