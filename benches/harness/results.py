"""What suites yield: comparisons with peers, and figures with bounds."""

from dataclasses import dataclass, field
from statistics import geometric_mean

from .measure import Cost


@dataclass(frozen=True)
class Row:
    name: str
    ours: Cost
    peers: dict[str, Cost]
    bystanders: dict[str, Cost] = field(default_factory=dict)
    """Peers that were timed, but that the target does not name."""

    @property
    def rival(self) -> str:
        return min(self.peers, key=lambda label: self.peers[label].seconds)

    @property
    def speed(self) -> float:
        """How many times as fast as the fastest peer."""
        return self.peers[self.rival].seconds / self.ours.seconds

    @property
    def memory(self) -> float:
        return self.ours.peak_kib / self.peers[self.rival].peak_kib


@dataclass
class Comparison:
    title: str
    target: float
    """The least geometric mean of the rows' speeds."""
    floor: float
    """The least speed of any one row."""
    rows: list[Row] = field(default_factory=list)

    @property
    def mean(self) -> float:
        return geometric_mean(row.speed for row in self.rows)

    @property
    def worst(self) -> float:
        return min(row.speed for row in self.rows)

    @property
    def met(self) -> bool:
        return self.mean >= self.target and self.worst >= self.floor


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)


@dataclass
class Figures:
    title: str
    rows: list[Figure] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return all(row.met for row in self.rows)


Section = Comparison | Figures


def milliseconds(cost: Cost) -> str:
    return f"{cost.seconds * 1000:.{2 if cost.seconds < 0.01 else 1 if cost.seconds < 0.1 else 0}f} ms"


def time_ratio(name: str, cost: Cost, base: Cost, at_most: float | None) -> Figure:
    detail = f"{milliseconds(cost)} against {milliseconds(base)}"
    return Figure(name, cost.seconds / base.seconds, "x", at_most=at_most, detail=detail)
