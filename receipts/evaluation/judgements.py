"""Putting a set's sentences to the grounding check, and its pairs of texts to the conflict check."""

from collections.abc import Callable, Sequence

from django.utils import timezone

from provenance.kinds import Kind
from receipts.checks.conflicts import find_conflicts
from receipts.checks.grounding import ground_sentence
from receipts.evaluation.results import Mistake, Result, share
from receipts.evaluation.sets import ConflictSet, GroundingSet
from receipts.values import Evidence, Support


def measure_grounding(labelled: GroundingSet, advance: Callable[[], None]) -> Result:
    correct: dict[bool, list[bool]] = {True: [], False: []}
    mistakes = []
    for row in labelled.rows:
        verdict = ground_sentence(row.claim, _as_evidence(row.evidence))
        passed = verdict.support != Support.UNSUPPORTED
        correct[row.supported].append(passed == row.supported)
        if passed != row.supported:
            fault = "Passed an unsupported sentence" if passed else f"Held a supported one: {verdict.reason}"
            expected = "Supported" if row.supported else "Not supported"
            mistakes.append(
                Mistake(row.id, fault, row.claim, "\n".join(row.evidence), expected, verdict.score)
            )
        advance()
    kept, held = share(correct[True]), share(correct[False])
    figures = {
        "balanced_accuracy": None if kept is None or held is None else (kept + held) / 2,
        "supported_passed": kept,
        "unsupported_held": held,
    }
    mistakes.sort(key=lambda mistake: -mistake.score)
    return Result(labelled.name, "grounding", len(labelled.rows), figures, mistakes)


def measure_conflicts(labelled: ConflictSet, advance: Callable[[], None]) -> Result:
    outcomes, mistakes = [], []
    for row in labelled.rows:
        found = bool(find_conflicts(row.question or "", _as_evidence([row.a, row.b])))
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
    mistakes.sort(key=lambda mistake: -mistake.score)
    return Result(labelled.name, "conflicts", len(labelled.rows), figures, mistakes)


def _as_evidence(texts: Sequence[str]) -> list[Evidence]:
    return [Evidence(f"E{n}", Kind.OFFICIAL, "", "", text, timezone.now()) for n, text in enumerate(texts, 1)]
