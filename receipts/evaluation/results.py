from dataclasses import dataclass, field
from statistics import mean

Figures = dict[str, float | None]  # None where a set has no row to take the figure from


@dataclass(frozen=True)
class Mistake:
    id: str
    fault: str
    asked: str
    got: str
    expected: str
    score: float  # how sure we were; a confident mistake is the worse one


@dataclass(frozen=True)
class Point:
    threshold: float
    precision: float | None
    coverage: float | None


@dataclass(frozen=True)
class Result:
    name: str
    kind: str  # "answers", "grounding" or "conflicts"
    rows: int
    figures: Figures
    mistakes: list[Mistake]  # the worst first
    curve: list[Point] = field(default_factory=list)


def share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None


def mean_of(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None
