"""The other languages: how to run a twin, and which are worth running."""

import hashlib
import json
import shlex
import sys
from collections.abc import Collection
from pathlib import Path

from .measure import TIME_LIMIT_SECONDS, Command, TooSlow
from .session import Session, tool

LUAJIT, LUA, NODE, PYTHON, MAWK, JQ, MILLER = "LuaJIT", "Lua 5.4", "Node", "Python", "mawk", "jq", "Miller"
FAR_SLOWER = 1.5

# The first suffix that exists is the twin. The likely winners come first, to cut the search short.
SUFFIXES = {
    MAWK: [".awk"],
    LUAJIT: [".lua"],
    NODE: [".js"],
    LUA: [".lua54", ".lua"],
    PYTHON: [".py"],
    JQ: [".jq"],
    MILLER: [".mlr"],
}


def invocation(peer: str, twin: Path) -> list[str | Path]:
    if peer == MILLER:
        return [tool("mlr"), *shlex.split(twin.read_text(encoding="utf-8"))]
    if peer == PYTHON:
        # The interpreter itself: `python3` may be a version manager's slow wrapper.
        return [sys.executable, "-I", twin]
    name, *flags = {LUAJIT: "luajit", LUA: "lua5.4", NODE: "node", MAWK: "mawk -f", JQ: "jq -nrf"}[
        peer
    ].split()
    return [tool(name), *flags, twin]


def twins(source: Path, argument: str | Path) -> list[Command]:
    commands = []
    for peer, suffixes in SUFFIXES.items():
        twin = next(filter(Path.exists, map(source.with_suffix, suffixes)), None)
        if twin:
            commands.append(Command(peer, [*invocation(peer, twin), argument]))
    return commands


def contenders(session: Session, source: Path, commands: list[Command], among: Collection[str]) -> list[str]:
    """Those of `among` that are near the fastest. The answer is kept until a twin changes."""
    candidates = [command for command in commands if command.label in among]
    texts = [twin.read_bytes() for twin in sorted(source.parent.glob(f"{source.stem}.*")) if twin != source]
    key = hashlib.sha256(repr((list(map(str, candidates)), texts)).encode()).hexdigest()[:16]

    def search(target: Path) -> None:
        times: dict[str, float] = {}
        for command in candidates:
            # The limit is in wall time, which a busy machine stretches.
            limit = min(times.values()) * FAR_SLOWER * 3 if times else TIME_LIMIT_SECONDS
            try:
                times[command.label] = session.meter.once(command, limit).seconds
            except TooSlow:
                if not times:
                    raise
        near = [label for label, seconds in times.items() if seconds <= min(times.values()) * FAR_SLOWER]
        target.write_text(json.dumps(near), encoding="utf-8")

    if len(candidates) == 1:
        return [candidates[0].label]
    return list(json.loads(session.generated(f"contenders-{key}.json", search).read_bytes()))
