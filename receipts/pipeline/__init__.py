"""The one path from a question to a decision.

    understand -> retrieve <-> select -> issue the receipt -> draft -> check

Chat, the API, `evaluate` and public replies all call it, and only map its `Decision`.
"""

from django.db import transaction

from receipts.decisions import Decision
from receipts.inquiry import Inquiry
from receipts.pipeline.check import judge_draft
from receipts.pipeline.draft import write_draft
from receipts.pipeline.gather import gather
from receipts.pipeline.issue import issue
from receipts.pipeline.store_draft import store_draft

__all__ = ["Run", "decide", "prepare"]


class Run:
    """One question's way through the stages, for a caller who writes rows of its own along with ours.

    `issue` and `conclude` only write, and need a transaction. All that is slow happens outside one.
    """

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self.basis = gather(inquiry)

    def issue(self) -> None:
        self.receipt = issue(self.inquiry, self.basis)

    def draft(self, *, check: bool = True) -> None:
        self._draft = write_draft(self.inquiry, self.basis, self.receipt)
        self._blockers = judge_draft(self._draft, self.basis.moderator) if self._draft and check else []

    def conclude(self) -> Decision:
        if self._draft:
            store_draft(self._draft, self._blockers)
        unanswered = [part.question for part in self.basis.parts if not part.evidence_ids]
        return Decision(self.receipt, self._draft, self.basis.trace, unanswered)


def decide(inquiry: Inquiry) -> Decision:
    return _run(inquiry, check=True)


def prepare(inquiry: Inquiry) -> Decision:
    """All but the check, which public replies run as another job. Nothing may be sent on this alone."""
    return _run(inquiry, check=False)


def _run(inquiry: Inquiry, *, check: bool) -> Decision:
    run = Run(inquiry)
    with transaction.atomic():
        run.issue()
    run.draft(check=check)
    with transaction.atomic():
        return run.conclude()
