"""What `hhy profile` adds to a run."""

from collections.abc import Iterator
from pathlib import Path

from harness.results import Figures, time_ratio
from harness.session import Session

from .programs import PROGRAMS

# The program, its argument, the bound, and how many more runs it needs to resolve that bound.
WORKLOADS = {
    "Core Flow 1M": ("core/core_flow.hhy", "1000000", 1.02, 20),
    "recursive calls": ("general/fib.hhy", "32", 1.35, 2),
    "closures": ("general/closures.hhy", "300000", 1.35, 2),
}


def profiling(session: Session) -> Iterator[Figures]:
    table = Figures("A profiled run, against a plain one")
    flags = ["--no-jit"] if session.options.no_jit else []
    for name, (program, argument, bound, factor) in WORKLOADS.items():
        with session.measuring(f"profile of {name}"):
            words: list[str | Path] = [*flags, session.build(PROGRAMS / program), argument]
            commands = [session.hhy(command, command, *words) for command in ("profile", "run")]
            profiled, plain = session.race(commands, runs=session.options.runs * factor)
            table.rows.append(time_ratio(name, profiled, plain, bound))
    yield table
