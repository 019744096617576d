"""The cost of signatures and standalone programs, and the size of artifacts."""

from collections.abc import Iterator
from pathlib import Path

from harness import large
from harness.measure import Command
from harness.results import Figure, Figures, milliseconds, time_ratio
from harness.session import Session, tool


def shipping(session: Session) -> Iterator[Figures]:
    table = Figures("Shipping")
    script, program = large.one_line(session), large.one_file(session, 100_000)
    with session.measuring("signature"):
        key = session.scratch / "key"
        session.meter.once(Command("key", [tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key]))
        table.rows.append(signature(session, "one line", script, key, at_most=1))
        table.rows.append(signature(session, "100,000 lines, hashing included", program, key, at_most=None))
    with session.measuring("standalone"):
        standalone = Command("standalone", [session.build(script, "--standalone", name="standalone")])
        artifact = session.hhy("artifact", "run", session.build(script))
        alone, through_hhy = session.race([standalone, artifact], runs=session.brief_runs)
        table.rows.append(time_ratio("starting standalone, against an artifact", alone, through_hhy, 1.1))
    with session.measuring("size"):
        table.rows.append(size(session, program, ["--strip"], [], at_most=1.5))
        table.rows.append(size(session, program, ["--strip"], ["-s"], at_most=None))
        table.rows.append(size(session, program, [], [], at_most=None))
    yield table


def signature(session: Session, name: str, source: Path, key: Path, at_most: float | None) -> Figure:
    signed = session.build(source, "--sign", key, name="signed.hhyc")
    commands = [
        session.hhy("signed", "run", "--trust", key.with_suffix(".pub"), signed, large.CHOICE),
        session.hhy("unsigned", "run", session.build(source), large.CHOICE),
    ]
    checked, unchecked = session.race(commands, runs=session.brief_runs)
    added = (checked.seconds - unchecked.seconds) * 1000
    detail = f"{milliseconds(checked)} against {milliseconds(unchecked)}"
    return Figure(f"signature check, {name}", added, "ms", at_most, detail=detail)


def size(
    session: Session, source: Path, flags: list[str], luac_flags: list[str], at_most: float | None
) -> Figure:
    output = session.scratch / "luac.out"
    session.meter.once(
        Command("luac", [tool("luac5.4"), *luac_flags, "-o", output, source.with_suffix(".lua")])
    )
    ours, theirs = session.build(source, *flags).stat().st_size, output.stat().st_size
    name = " ".join(["size of build", *flags]) + " ".join([", against luac", *luac_flags])
    return Figure(name, ours / theirs, "x", at_most, detail=f"{ours:,} against {theirs:,} bytes")
