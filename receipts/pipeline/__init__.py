"""The one path from a question to a decision.

    understand -> retrieve <-> select -> issue the receipt -> draft -> check

Chat, the API, `evaluate` and public replies all call it, and only map its `Decision`.
"""

from collections.abc import Callable
from dataclasses import replace

from django.db import transaction

from receipts.decisions import Decision
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline.check import check_draft
from receipts.pipeline.draft import write_draft
from receipts.pipeline.gather import gather
from receipts.pipeline.issue import issue
from receipts.pipeline.store import store_draft

__all__ = ["decide", "prepare"]


def decide(inquiry: Inquiry, on_issue: Callable[[Receipt], None] | None = None) -> Decision:
    """`on_issue` runs in the transaction that stores the receipt, before anything is drafted."""
    decision = prepare(inquiry, on_issue)
    if decision.draft is None:
        return decision
    receipt = check_draft(decision.draft.pk)
    return replace(decision, receipt=receipt, draft=receipt.draft)


def prepare(inquiry: Inquiry, on_issue: Callable[[Receipt], None] | None = None) -> Decision:
    """All but the check, which public replies run in another process. Nothing may be sent on this alone."""
    basis = gather(inquiry)
    receipt = issue(inquiry, basis, on_issue)
    if draft := write_draft(inquiry, basis, receipt):
        with transaction.atomic():
            store_draft(draft)
    return Decision(receipt, draft, basis.trace)
