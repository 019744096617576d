"""What every suite needs: the options, a meter, a work folder and ways to run hhy."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .measure import BenchError, Command, Cost, Meter
from .options import Options

BRIEF_RUN_FACTOR = 40


class Session:
    def __init__(self, options: Options) -> None:
        if not options.hhy.is_file():
            raise BenchError(f"{options.hhy} does not exist: run `cargo static`, or pass --hhy")
        options.work.mkdir(parents=True, exist_ok=True)
        self.options = options
        self.meter = Meter(options.work, options.cpu)
        self.scratch = Path(self.meter.scratch.name)
        """Deleted when the session ends."""
        self.failures: list[str] = []

    @property
    def brief_runs(self) -> int:
        """How often to run something that takes about a millisecond."""
        return self.options.runs * BRIEF_RUN_FACTOR

    def race(self, commands: Sequence[Command], agree: bool = True, runs: int | None = None) -> list[Cost]:
        """The cost of each command, in order."""
        return list(self.meter.race(commands, runs or self.options.runs, agree).values())

    @contextmanager
    def measuring(self, name: str) -> Iterator[None]:
        """Shows progress. A failure inside is kept for the end, and the other measurements go on."""
        if sys.stderr.isatty():
            print(f"{name}...", end="\r", file=sys.stderr, flush=True)
        try:
            yield
        except BenchError as error:
            self.failures.append(f"{name}: {error}")
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr, flush=True)

    def generated(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file or folder that `write` makes once, and that later sessions reuse."""
        target = self.options.work / name
        if not target.exists():
            write(self.scratch / name)
            (self.scratch / name).rename(target)
        return target

    def hhy(self, label: str, *words: str | Path, **env: str) -> Command:
        return Command(
            label, [self.options.hhy, *words], {"HHY_CACHE_DIR": str(self.scratch / "cache"), **env}
        )

    def build(self, source: Path, *flags: str | Path, name: str = "program.hhyc") -> Path:
        artifact = self.scratch / name
        self.meter.once(self.hhy("build", "build", *flags, "-o", artifact, source))
        return artifact

    def program(self, source: Path, *arguments: str | Path, label: str = "hhy") -> Command:
        """Runs a script in the way that --via asks for. It is valid until the next call."""
        match self.options.via:
            case "source":
                return self.hhy(label, "run", source, *arguments, HHY_CACHE="off")
            case "cache":
                self.meter.once(self.hhy("warm", "cache", "warm", source))
                return self.hhy(label, "run", source, *arguments)
            case "standalone":
                return Command(label, [self.build(source, "--standalone", name="standalone"), *arguments])
            case _:
                return self.hhy(label, "run", self.build(source), *arguments)


def tool(name: str) -> str:
    found = shutil.which(name)
    if not found:
        raise BenchError(f"`{name}` is not installed; benches/README.md lists the packages")
    return found
