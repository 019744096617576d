"""What the compile cache saves, and what it costs."""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import large
from harness.measure import Command
from harness.peers import PYTHON
from harness.results import Comparison, Figures, Row, Section, time_ratio
from harness.session import Session

CROWD = 10_000
FILES_PER_CALL = 1000


def cache(session: Session) -> Iterator[Section]:
    table = Comparison("A cached run of 200 modules, against Python's .pyc", 4, 4)
    with session.measuring("warm run"):
        source = large.many_modules(session, 100_000, 200)
        session.meter.once(session.hhy("warm", "cache", "warm", source))
        session.meter.once(
            Command("compile", [sys.executable, "-E", "-m", "compileall", "-q", source.parent])
        )
        python = Command(PYTHON, [sys.executable, "-Es", source.with_suffix(".py"), large.CHOICE])
        commands = [session.hhy("hhy", "run", source, large.CHOICE), python]
        ours, theirs = session.race(commands, runs=session.options.runs * 3)
        table.rows.append(Row("100,000 lines", ours, {PYTHON: theirs}))
    yield table

    costs = Figures("The cache's own cost")
    script = large.one_line(session)
    with session.measuring("auto against off"):
        modes = [session.hhy(mode, "run", "--cache", mode, script) for mode in ("auto", "off")]
        auto, off = session.race(modes, runs=session.brief_runs)
        costs.rows.append(time_ratio("one line, auto against off", auto, off, 1.05))
    with session.measuring("a crowded cache"):
        caches = [filled_cache(session, script, others) for others in (CROWD - 1, 0)]
        hits = [
            session.hhy(folder, "run", "--cache", "always", script, HHY_CACHE_DIR=folder) for folder in caches
        ]
        crowded, alone = session.race(hits, runs=session.brief_runs)
        costs.rows.append(time_ratio(f"a hit among {CROWD:,} entries, against one", crowded, alone, 1.05))
    yield costs


def filled_cache(session: Session, script: Path, others: int) -> str:
    folder = str(session.scratch / f"cache-{others}")
    scripts = [session.scratch / f"other{number}.hhy" for number in range(others)]
    for number, other in enumerate(scripts):
        other.write_text(f"print({number})\n", encoding="utf-8")
    scripts.append(script)
    for start in range(0, len(scripts), FILES_PER_CALL):
        batch = scripts[start : start + FILES_PER_CALL]
        session.meter.once(session.hhy("warm", "cache", "warm", *batch, HHY_CACHE_DIR=folder))
    return folder
