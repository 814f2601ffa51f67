"""Measuring several sets, and what they say together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from receipts.evaluation.answers import Asking, measure_answers
from receipts.evaluation.drafts import measure_drafts
from receipts.evaluation.judgements import measure_conflicts, measure_grounding
from receipts.evaluation.results import Figures, Point, Result, mean_of
from receipts.evaluation.sets import DraftRow, GroundingRow, LabelledSet, QuestionSet

# With fewer, even a run without one mistake is compatible with a precision under 0.9. And only questions
# that have no answer show what a lower threshold lets through.
FEWEST_ANSWERS, FEWEST_UNANSWERABLE = 30, 10


@dataclass(frozen=True)
class Evaluation:
    sets: list[Result]
    means: dict[str, Figures]  # by kind of set; each set counts once, whatever its size
    curve: list[Point]
    wanted_precision: float
    suggestion: Point | None  # the lowest threshold that reaches the wanted precision
    can_advise: bool  # whether there were enough questions to suggest one


def evaluate(
    sets: Sequence[LabelledSet],
    *,
    wanted_precision: float,
    asking: Asking,
    advance: Callable[[], None],
    embedded: Callable[[int, int], None],
) -> Evaluation:
    answers_first = sorted(sets, key=lambda labelled: not isinstance(labelled, QuestionSet))
    results = [_measure(labelled, asking, advance, embedded) for labelled in answers_first]
    means = {
        result.kind: {
            name: mean_of([each.figures[name] for each in results if each.kind == result.kind])
            for name in result.figures
        }
        for result in results
    }
    curve = [
        Point(
            at[0].threshold,
            mean_of([p.precision for p in at]),
            mean_of([p.coverage for p in at]),
            sum(p.sent for p in at),
        )
        for at in zip(*(result.curve for result in results if result.curve), strict=True)
    ]
    unanswerable = sum(
        not row.answerable for each in sets if isinstance(each, QuestionSet) for row in each.rows
    )
    sound = [point for point in curve if point.sent >= FEWEST_ANSWERS and unanswerable >= FEWEST_UNANSWERABLE]
    suggestion = next((point for point in sound if (point.precision or 0) >= wanted_precision), None)
    return Evaluation(results, means, curve, wanted_precision, suggestion, bool(sound))


def _measure(
    labelled: LabelledSet, asking: Asking, advance: Callable[[], None], embedded: Callable[[int, int], None]
) -> Result:
    if isinstance(labelled, QuestionSet):
        return measure_answers(labelled, asking, advance, embedded)
    if isinstance(labelled.rows[0], DraftRow):
        return measure_drafts(labelled, advance)
    if isinstance(labelled.rows[0], GroundingRow):
        return measure_grounding(labelled, advance)
    return measure_conflicts(labelled, advance)
