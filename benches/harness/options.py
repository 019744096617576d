"""The command line."""

import argparse
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Options:
    suites: list[str]
    names: list[str]
    hhy: Path
    work: Path
    runs: int
    size: str
    via: str
    no_jit: bool
    jit_only: bool
    cpu: bool
    skip_slow: bool
    json: Path | None
    chart: Path | None

    def sizes(self, small: int, large: int) -> list[int]:
        return {"small": [small], "large": [large], "both": [small, large]}[self.size]

    def selects(self, name: str) -> bool:
        return not self.names or any(part in name for part in self.names)


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse(suites: list[str], default_suites: list[str]) -> Options:
    parser = argparse.ArgumentParser(description="Times hhy beside its peers, in fresh processes.")
    add = parser.add_argument
    listing = f"all, or any of: {' '.join(suites)} (default: {' '.join(default_suites)})"
    add("suites", nargs="*", metavar="SUITE", help=listing)
    add("-k", dest="names", action="append", default=[], metavar="NAME", help="only names that contain NAME")
    add(
        "--hhy", type=absolute, default=ROOT / "target/release/hhy", metavar="PATH", help="the binary to time"
    )
    add("--work", type=absolute, default=ROOT / "target/benches", metavar="DIR", help="for generated files")
    add(
        "--runs",
        type=int,
        default=5,
        metavar="N",
        help="runs of each program; the median counts (default: 5)",
    )
    add("--size", choices=["small", "large", "both"], default="large")
    add("--via", choices=["source", "cache", "artifact", "standalone"], default="artifact")
    engine = parser.add_mutually_exclusive_group().add_argument
    engine("--no-jit", action="store_true", help="only the tables without the JIT")
    engine("--jit-only", action="store_true", help="only the tables with the JIT")
    add("--cpu", action="store_true", help="report CPU time, which a busy machine disturbs less")
    add("--skip-slow", action="store_true", help="leave out peers that are far slower than the best")
    add("--quick", action="store_true", help="the same as --cpu --skip-slow --runs 1")
    add("--json", type=Path, metavar="FILE", help="also write every measurement to FILE")
    add("--chart", type=Path, metavar="FILE", help="also draw the means as an SVG")
    given = vars(parser.parse_args())
    if given.pop("quick"):
        given.update(cpu=True, skip_slow=True, runs=1)
    if given["runs"] < 1:
        parser.error("--runs needs at least 1")
    for name in given["suites"]:
        if name not in [*suites, "all"]:
            parser.error(f"there is no suite `{name}`; choose {listing}")
    given["suites"] = suites if "all" in given["suites"] else given["suites"] or default_suites
    return Options(**given)
