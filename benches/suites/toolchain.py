"""Starting, loading, building and checking."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from harness import large
from harness.measure import Command
from harness.peers import LUAJIT
from harness.results import Comparison, Figure, Figures, Row, milliseconds
from harness.session import Session, tool

LINES = 100_000
FLAT = 1.5
"""The most that the time per line may grow, from the smallest size, and still count as flat."""


def duel(session: Session, table: Comparison, name: str, commands: list[Command], runs: int) -> None:
    ours, theirs = session.race(commands, runs=runs)
    table.rows.append(Row(name, ours, {commands[1].label: theirs}))


def luajit_bytecode(session: Session, source: Path) -> Command:
    bytecode = session.scratch / "program.ljbc"
    session.meter.once(Command("compile", [tool("luajit"), "-b", source.with_suffix(".lua"), bytecode]))
    return Command(LUAJIT, [tool("luajit"), bytecode, large.CHOICE])


def startup(session: Session) -> Iterator[Comparison]:
    table = Comparison("Starting a one-line program, against LuaJIT", 0.9, 0.9)
    with session.measuring("startup"):
        source = large.one_line(session)
        commands = [session.program(source), luajit_bytecode(session, source)]
        duel(session, table, "one line", commands, session.brief_runs)
    yield table


def load(session: Session) -> Iterator[Comparison]:
    table = Comparison("Loading 100,000 lines, against LuaJIT's bytecode", 1.5, 0.75)
    source = large.one_file(session, LINES)
    for name, flags in {"with sources": [], "stripped": ["--strip"]}.items():
        with session.measuring(f"load {name}"):
            ours = session.hhy("hhy", "run", session.build(source, *flags), large.CHOICE)
            duel(session, table, name, [ours, luajit_bytecode(session, source)], session.brief_runs // 4)
    yield table


def build_command(session: Session, source: Path) -> Command:
    """Builds afresh each time, since `build` leaves an identical file untouched."""
    artifact = session.scratch / "built.hhyc"
    command = session.hhy("hhy", "build", "-o", artifact, source)
    return replace(command, prepare=lambda: artifact.unlink(missing_ok=True))


def build(session: Session) -> Iterator[Comparison]:
    table = Comparison("Building 100,000 lines, against luac", 1, 1)
    with session.measuring("build"):
        source = large.one_file(session, LINES)
        luac = Command(
            "luac", [tool("luac5.4"), "-o", session.scratch / "luac.out", source.with_suffix(".lua")]
        )
        duel(session, table, "one file", [build_command(session, source), luac], session.options.runs * 2)
    yield table


def check(session: Session) -> Iterator[Comparison]:
    table = Comparison("Checking 100,000 lines, against luac -p", 1, 1)
    source = large.one_file(session, LINES)
    formatted = session.scratch / "formatted.hhy"
    formatted.write_bytes(source.read_bytes())
    for words in (["check"], ["fmt", "--check"]):
        with session.measuring(words[0]):
            session.meter.once(session.hhy("fmt", "fmt", formatted))
            luac = Command("luac -p", [tool("luac5.4"), "-p", source.with_suffix(".lua")])
            commands = [session.hhy("hhy", *words, formatted), luac]
            ours, theirs = session.race(commands, agree=False, runs=session.options.runs * 2)
            table.rows.append(Row(" ".join(words), ours, {luac.label: theirs}))
    yield table


SHAPES: dict[str, tuple[Callable[[Session, int], Path], list[int]]] = {
    "functions": (large.one_file, [10_000, 100_000, 1_000_000]),
    "modules": (
        lambda session, lines: large.many_modules(session, lines, lines // 500),
        [10_000, 100_000, 1_000_000],
    ),
    "one function": (large.huge_function, [10_000, 100_000]),
    "one list": (large.huge_list, [10_000, 100_000]),
    "else if chains": (large.else_if_chains, [20_000, 200_000]),
}


def flatness(session: Session) -> Iterator[Figures]:
    table = Figures("Time per line, relative to the smallest size (start-up subtracted)")
    for shape, (generate, sizes) in SHAPES.items():
        if session.options.selects(shape):
            with session.measuring(f"flatness of {shape}"):
                sources = {0: large.one_line(session)} | {lines: generate(session, lines) for lines in sizes}
                table.rows += growth(session, shape, sources)
    yield table


def growth(session: Session, shape: str, sources: dict[int, Path]) -> Iterator[Figure]:
    builds, loads = [], []
    for lines, source in sources.items():
        builds.append(replace(build_command(session, source), label=str(lines)))
        loads.append(
            session.hhy(str(lines), "run", session.build(source, name=f"{lines}.hhyc"), large.CHOICE)
        )
    sizes = list(sources)[1:]
    for step, commands, runs in (
        ("build", builds, session.options.runs),
        ("load", loads, session.brief_runs // 4),
    ):
        start, *costs = session.race(commands, agree=False, runs=runs)
        per_line = [max(cost.seconds - start.seconds, 1e-6) / lines for cost, lines in zip(costs, sizes)]
        for lines, cost, seconds in list(zip(sizes, costs, per_line))[1:]:
            detail = f"{milliseconds(cost)}; {seconds * 1e9:.0f} against {per_line[0] * 1e9:.0f} ns a line"
            yield Figure(f"{step} {shape}, {lines:,} lines", seconds / per_line[0], "x", FLAT, detail=detail)
