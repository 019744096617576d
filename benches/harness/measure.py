"""The time and memory of fresh processes."""

import hashlib
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

TIME_LIMIT_SECONDS = 120.0
INHERITED = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "HHY_")


class BenchError(Exception):
    """A measurement could not be made."""


class TooSlow(BenchError):
    """A process was stopped at its time limit."""


@dataclass(frozen=True)
class Command:
    label: str
    argv: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[], object] | None = None
    """Called before each run, outside the timing."""

    def without_jit(self) -> "Command":
        """A variable, since a standalone program passes every argument to its script."""
        return replace(self, label=f"{self.label}, no JIT", env={**self.env, "HHY_JIT": "off"})

    def __str__(self) -> str:
        return shlex.join([*(f"{name}={value}" for name, value in self.env.items()), *map(str, self.argv)])


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_kib: int


class Meter:
    def __init__(self, work: Path, cpu: bool) -> None:
        self.cpu = cpu
        self.scratch = tempfile.TemporaryDirectory(dir=work)
        self.output = Path(self.scratch.name, "stdout")
        self.launcher = Path(self.scratch.name, "launch")
        subprocess.run(["cc", "-O1", "-o", self.launcher, Path(__file__).with_name("launch.c")], check=True)

    def once(self, command: Command, limit: float = TIME_LIMIT_SECONDS) -> Cost:
        """Runs the command, and leaves what it printed in `self.output`."""
        if command.prepare:
            command.prepare()
        launch = [self.launcher, self.output, str(int(limit * 1e6)), *command.argv]
        # Settings for other work, such as extra certificates for Node, would slow a peer's start.
        inherited = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
        environment = {**inherited, **command.env}
        done = subprocess.run(launch, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        status, wall, cpu, peak = done.stdout.split() or [b"1", b"", b"", b""]
        if int(status) == -signal.SIGALRM:
            raise TooSlow(f"`{command}` ran for over {limit:g} s")
        if int(status) != 0:
            complaint = done.stderr.decode(errors="replace")[:600]
            raise BenchError(f"`{command}` ended with status {int(status)}\n{complaint}")
        return Cost(float(cpu if self.cpu else wall), int(peak))

    def race(
        self, commands: Sequence[Command], runs: int, agree: bool = True, ignore: bytes = b""
    ) -> dict[str, Cost]:
        """Median costs over interleaved runs. With `agree`, all must print the same, `ignore` apart."""
        costs: dict[str, list[Cost]] = {command.label: [] for command in commands}
        expected: tuple[str, bytes, bytes] | None = None
        for turn in range(runs):
            # No command always follows the same other one.
            for command in commands if turn % 2 == 0 else reversed(commands):
                costs[command.label].append(self.once(command))
                if agree:
                    printed = self.output.read_bytes().translate(None, ignore)
                    digest = hashlib.sha256(printed).digest()
                    expected = expected or (command.label, digest, printed[:100])
                    if digest != expected[1]:
                        raise BenchError(
                            f"outputs differ: {expected[0]} {expected[2]!r}, {command.label} {printed[:100]!r}"
                        )
        return {
            label: Cost(median(cost.seconds for cost in each), int(median(cost.peak_kib for cost in each)))
            for label, each in costs.items()
        }
