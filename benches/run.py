#!/usr/bin/env python3
"""Times hhy beside its peers. See README.md in this folder."""

import sys

from harness import chart, options, report
from harness.measure import BenchError
from harness.results import Section
from harness.session import Session
from suites import DEFAULT_SUITES, SUITES


def main() -> int:
    chosen = options.parse(list(SUITES), DEFAULT_SUITES)
    sections: list[Section] = []
    try:
        session = Session(chosen)
        for name in chosen.suites:
            for section in SUITES[name](session):
                if section.rows:
                    report.show(section)
                    sections.append(section)
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    report.show_summary(sections)
    if chosen.json:
        report.write_json(sections, chosen)
    if chosen.chart:
        chosen.chart.write_text(chart.draw(sections), encoding="utf-8")
    for failure in session.failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return 1 if session.failures else 0


if __name__ == "__main__":
    sys.exit(main())
