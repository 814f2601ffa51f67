"""Putting a set's sentences to the grounding check, and its pairs of texts to the conflict check."""

from collections.abc import Callable, Sequence

from django.utils import timezone

from provenance.kinds import Kind
from receipts.evaluation.answers import PURPOSE
from receipts.evaluation.drafts import decision_on
from receipts.evaluation.results import Mistake, Result, share, worst_first
from receipts.evaluation.scratch import scratch_database
from receipts.evaluation.sets import RowSet
from receipts.inquiry import Inquiry
from receipts.pipeline import gather
from receipts.values import Evidence, Support

NO_QUESTION = "?"


@scratch_database()
def measure_grounding(labelled: RowSet, advance: Callable[[], None]) -> Result:
    correct: dict[bool, list[bool]] = {True: [], False: []}
    mistakes = []
    for row in labelled.rows:
        draft = decision_on(NO_QUESTION, row.evidence, row.claim).draft
        verdicts = draft.verdicts if draft else []
        reasons = [each["reason"] for each in verdicts if each["support"] == Support.UNSUPPORTED]
        passed = bool(verdicts) and not reasons
        correct[row.supported].append(passed == row.supported)
        if passed != row.supported:
            fault = (
                "Passed an unsupported sentence" if passed else f"Held a supported one: {' '.join(reasons)}"
            )
            expected = "Supported" if row.supported else "Not supported"
            mistakes.append(
                Mistake(row.id, fault, row.claim, "\n".join(row.evidence), expected, float(passed))
            )
        advance()
    kept, held = share(correct[True]), share(correct[False])
    figures = {
        "balanced_accuracy": None if kept is None or held is None else (kept + held) / 2,
        "supported_passed": kept,
        "unsupported_held": held,
    }
    return Result(labelled.name, "grounding", len(labelled.rows), figures, worst_first(mistakes))


@scratch_database()
def measure_conflicts(labelled: RowSet, advance: Callable[[], None]) -> Result:
    outcomes, mistakes = [], []
    for row in labelled.rows:
        inquiry = Inquiry(row.question or NO_QUESTION, PURPOSE, candidates=_as_evidence([row.a, row.b]))
        found = bool(gather(inquiry).disputed)
        outcomes.append((row, found))
        if found != row.conflict and (found or row.clear is not False):
            fault, expected = ("False alarm", "No conflict") if found else ("Missed a conflict", "A conflict")
            mistakes.append(
                Mistake(row.id, fault, row.question or "", f"{row.a}\n\n{row.b}", expected, float(found))
            )
        advance()
    figures = {
        "found": share([found for row, found in outcomes if row.conflict]),
        "clear_found": share([found for row, found in outcomes if row.conflict and row.clear]),
        "false_alarms": share([found for row, found in outcomes if not row.conflict]),
    }
    return Result(labelled.name, "conflicts", len(labelled.rows), figures, worst_first(mistakes))


def _as_evidence(texts: Sequence[str]) -> list[Evidence]:
    return [Evidence(f"E{n}", Kind.OFFICIAL, "", "", text, timezone.now()) for n, text in enumerate(texts, 1)]
