"""Results as text and as JSON."""

import json
import os
import platform
from dataclasses import asdict

from .options import Options
from .results import Comparison, Figure, Row, Section, milliseconds

MEMORY_ALLOWANCE_KIB = 8 * 1024


def table(lines: list[list[str]]) -> None:
    """The first and last columns are text; the others are numbers."""
    widths = [max(map(len, column)) for column in zip(*lines)]
    for first, *numbers, last in lines:
        middle = (cell.rjust(width) for cell, width in zip(numbers, widths[1:]))
        print("  ".join(["", first.ljust(widths[0]), *middle, last]).rstrip(), flush=True)


def comparison_line(row: Row, floor: float) -> list[str]:
    rival = row.peers[row.rival]
    timed = row.peers | row.bystanders
    notes = [f"{label} {milliseconds(cost)}" for label, cost in timed.items() if label != row.rival]
    if row.ours.peak_kib > rival.peak_kib + MEMORY_ALLOWANCE_KIB:
        notes.insert(0, "OVER THE PEER'S MEMORY + 8 MiB")
    if row.speed < floor:
        notes.insert(0, "UNDER THE FLOOR")
    times = [milliseconds(row.ours), row.rival, milliseconds(rival), f"{row.speed:.2f}x"]
    return [row.name, *times, f"{row.ours.peak_kib / 1024:.1f} MiB", f"{row.memory:.2f}x", ", ".join(notes)]


def figure_line(row: Figure) -> list[str]:
    bounds = {"at most": row.at_most, "at least": row.at_least}
    bound = ", ".join(f"{word} {value:g}" for word, value in bounds.items() if value is not None)
    return [row.name, f"{row.value:.2f} {row.unit}", bound, "" if row.met else "MISSED", row.detail]


def verdict(section: Section) -> list[str]:
    word = "met" if section.met else "MISSED"
    if isinstance(section, Comparison):
        worst = f"worst {section.worst:.2f}x, floor {section.floor:g}x"
        return [f"mean {section.mean:.2f}x", f"target {section.target:g}x", worst, word]
    return [f"{sum(row.met for row in section.rows)} of {len(section.rows)}", "", "", word]


def show(section: Section) -> None:
    print(f"\n{section.title}")
    if isinstance(section, Comparison):
        heading = ["program", "hhy", "best peer", "its time", "speed", "memory", "of peer's", ""]
        table([heading, *(comparison_line(row, section.floor) for row in section.rows)])
        print("  geometric " + ", ".join(verdict(section)), flush=True)
    else:
        table([figure_line(row) for row in section.rows])


def show_summary(sections: list[Section]) -> None:
    if len(sections) > 1:
        print("\nSummary")
        table([[section.title, *verdict(section)] for section in sections])


def write_json(sections: list[Section], options: Options) -> None:
    assert options.json
    described = []
    for section in sections:
        means = {"mean": section.mean, "worst": section.worst} if isinstance(section, Comparison) else {}
        described.append({**asdict(section), **means, "met": section.met})
    document = {
        "machine": {"platform": platform.platform(), "cores": os.cpu_count()},
        "clock": "cpu" if options.cpu else "wall",
        "runs": options.runs,
        "via": options.via,
        "sections": described,
    }
    options.json.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
