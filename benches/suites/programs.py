"""The programs under programs/, each beside its twins."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from harness import peers
from harness.inputs import input_file
from harness.options import ROOT
from harness.peers import LUA, LUAJIT, NODE
from harness.results import Comparison, Row
from harness.session import Session

PROGRAMS = ROOT / "benches/programs"
SCRIPTING_PEERS = [LUAJIT, LUA, NODE]


@dataclass(frozen=True)
class Goal:
    table: Comparison
    jit: bool
    among: Collection[str]


def core(session: Session) -> list[Comparison]:
    without_jit = Goal(Comparison("Core Flow, no JIT, against LuaJIT", 4, 4), False, [LUAJIT])
    with_jit = Goal(Comparison("Core Flow, against LuaJIT", 4, 4), True, [LUAJIT])
    return run_folder(session, "core", [without_jit, with_jit])


def pipelines(session: Session) -> list[Comparison]:
    without_jit = Goal(
        Comparison("Pipelines, no JIT, against the fastest peer", 2, 1), False, SCRIPTING_PEERS
    )
    with_jit = Goal(Comparison("Pipelines, against the fastest peer", 3, 1.5), True, SCRIPTING_PEERS)
    return run_folder(session, "pipelines", [without_jit, with_jit])


def general(session: Session) -> list[Comparison]:
    without_jit = Goal(Comparison("General code, no JIT, against Lua 5.4", 1.2, 0.6), False, [LUA])
    with_jit = Goal(Comparison("General code, against the fastest peer", 1.5, 0.7), True, SCRIPTING_PEERS)
    return run_folder(session, "general", [without_jit, with_jit])


def data(session: Session) -> list[Comparison]:
    without_jit = Goal(Comparison("Data, no JIT, against the fastest peer", 2, 1), False, peers.SUFFIXES)
    with_jit = Goal(Comparison("Data, against the fastest peer", 2, 1), True, peers.SUFFIXES)
    return run_folder(session, "data", [without_jit, with_jit])


def run_folder(session: Session, folder: str, goals: list[Goal]) -> list[Comparison]:
    options = session.options
    goals = [goal for goal in goals if not (options.no_jit if goal.jit else options.jit_only)]
    for source in sorted((PROGRAMS / folder).glob("*.hhy")):
        if options.selects(source.stem):
            header = dict(re.findall(r"^# (\w+): (.*)$", source.read_text(encoding="utf-8"), re.MULTILINE))
            for size in options.sizes(*map(int, header["sizes"].split())):
                with session.measuring(f"{folder}/{source.stem} {size}"):
                    run_program(session, source, header, size, goals)
    return [goal.table for goal in goals]


def run_program(session: Session, source: Path, header: dict[str, str], size: int, goals: list[Goal]) -> None:
    argument = input_file(session, header["input"], size) if "input" in header else str(size)
    twins = peers.twins(source, argument)
    if session.options.skip_slow:
        near = {peer for goal in goals for peer in peers.contenders(session, source, twins, goal.among)}
        twins = [twin for twin in twins if twin.label in near]
    plain = session.program(source, argument)
    ours = {True: plain, False: plain.without_jit()}
    ignore = b" " if header.get("ignore") == "spaces" else b""
    costs = session.meter.race(
        [*(ours[goal.jit] for goal in goals), *twins], session.options.runs, ignore=ignore
    )
    for goal in goals:
        rivals = {twin.label: costs[twin.label] for twin in twins if twin.label in goal.among}
        others = {twin.label: costs[twin.label] for twin in twins if twin.label not in goal.among}
        goal.table.rows.append(Row(f"{source.stem} {size}", costs[ours[goal.jit].label], rivals, others))
