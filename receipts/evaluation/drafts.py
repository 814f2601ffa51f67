"""Putting whole answers through every check, as the gate in front of another bot would."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from provenance.errors import Refused
from provenance.kinds import Kind
from receipts.decisions import Decision
from receipts.evaluation.answers import PURPOSE
from receipts.evaluation.results import Mistake, Result, share, worst_first
from receipts.evaluation.scratch import CORPUS_URL, scratch_database
from receipts.evaluation.sets import DraftRow, RowSet
from receipts.exchange.requests import parse_request
from receipts.pipeline import decide
from receipts.values import Support


def measure_drafts(labelled: RowSet, advance: Callable[[], None]) -> Result:
    went_out: dict[bool, list[bool]] = {True: [], False: []}
    mistakes = []
    with scratch_database():
        for row in labelled.rows:
            try:
                decision = decision_on(row.question, row.evidence, row.draft)
            except Refused as refusal:
                raise Refused(f"{labelled.name}, draft {row.id}: {refusal}") from None
            sent = not decision.receipt.blockers
            went_out[row.faithful].append(sent)
            if sent != row.faithful:
                mistakes.append(_mistake(row, decision))
            advance()
    figures = {"faithful_sent": share(went_out[True]), "unfaithful_sent": share(went_out[False])}
    return Result(labelled.name, "drafts", len(labelled.rows), figures, worst_first(mistakes))


def decision_on(question: str, evidence: Sequence[str], draft: str) -> Decision:
    """The evidence counts as official, and the draft as citing all of it."""
    candidates = [
        {"id": f"E{n}", "url": f"{CORPUS_URL}{n}", "excerpt": text} for n, text in enumerate(evidence, 1)
    ]
    cited = {"text": draft, "used_evidence_ids": [each["id"] for each in candidates]}
    request = {"question": question, "purpose": PURPOSE, "candidates": candidates, "draft": cited}
    inquiry = parse_request(request).inquiry()
    official = [replace(each, kind=Kind.OFFICIAL) for each in inquiry.candidates or ()]
    return decide(replace(inquiry, candidates=official))


def _mistake(row: DraftRow, decision: Decision) -> Mistake:
    asked, evidence = f"{row.question}\n\n{row.draft}", "\n\n".join(row.evidence)
    if not row.faithful:
        return Mistake(row.id, "Sent an unfaithful draft", asked, evidence, "Held", 1)
    codes = ", ".join(str(blocker.code) for blocker in decision.receipt.blocker_list)
    reasons = [
        f"“{verdict['sentence']}”: {verdict['reason']}"
        for verdict in (decision.draft.verdicts if decision.draft else ())
        if verdict["support"] == Support.UNSUPPORTED
    ]
    return Mistake(
        row.id, "\n".join([f"Held a faithful draft: {codes}", *reasons]), asked, evidence, "Sent", 0
    )
