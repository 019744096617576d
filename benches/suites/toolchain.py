"""Starting, loading, building and checking."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from harness import large
from harness.measure import BenchError, Command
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
                sources = {lines: generate(session, lines) for lines in sizes}
                table.rows += growth(session, shape, sources)
    yield table


def load_command(session: Session, source: Path) -> Command:
    return session.hhy("hhy", "run", session.build(source, name=f"{source.parent.name}.hhyc"), large.CHOICE)


def growth(session: Session, shape: str, sources: dict[int, Path]) -> Iterator[Figure]:
    steps = (("build", build_command, session.options.runs), ("load", load_command, session.brief_runs))
    for step, command, runs in steps:
        start = replace(command(session, large.one_line(session)), label="start")
        per_line: list[float] = []
        for lines, source in sources.items():
            # Each size has its own measure of start-up, as a large run slows the run after it.
            base, cost = session.race([start, command(session, source)], agree=False, runs=runs)
            if cost.seconds <= base.seconds:
                raise BenchError(f"to {step} {lines:,} lines took no longer than one line: raise --runs")
            per_line.append((cost.seconds - base.seconds) / lines * 1e9)
            if len(per_line) > 1:
                name = f"{step} {shape}, {lines:,} lines"
                detail = f"{milliseconds(cost)}; {per_line[-1]:.0f} against {per_line[0]:.0f} ns a line"
                yield Figure(name, per_line[-1] / per_line[0], "x", FLAT, detail=detail)
