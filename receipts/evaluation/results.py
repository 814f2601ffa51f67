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
    stage: str = ""  # of the pipeline, that lost a question
    query: str = ""  # what was searched for, where that is not the question
    rank: int | None = None  # of the gold page among those found


@dataclass(frozen=True)
class Point:
    threshold: float
    precision: float | None
    coverage: float | None
    sent: int


@dataclass(frozen=True)
class Result:
    name: str
    kind: str  # "answers", "drafts", "grounding" or "conflicts"
    rows: int
    figures: Figures
    mistakes: list[Mistake]  # the worst first
    curve: list[Point] = field(default_factory=list)
    lost_at: dict[str, int] = field(default_factory=dict)  # mistakes, by stage
    by_type: dict[str, Figures] = field(default_factory=dict)
    notice: str = ""  # why the figures are not those of the full search


def worst_first(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: -mistake.score)


def share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None


def mean_of(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None
