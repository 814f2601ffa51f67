"""Storing a draft with its receipt. The caller holds a transaction."""

from collections.abc import Sequence

from receipts.blockers import Blocker, Code
from receipts.models import DraftRecord, Receipt


def store_draft(draft: DraftRecord, blockers: Sequence[Blocker] = ()) -> None:
    """With the check's results and `blockers`, if it has been checked."""
    receipt = draft.receipt
    receipt.erased_at = (
        Receipt.objects.select_for_update().values_list("erased_at", flat=True).get(pk=receipt.pk)
    )
    if receipt.erased_at:  # its source or question was erased while it was being written
        draft.text, draft.answer, draft.limitations, draft.verdicts = "", "", [], []
        blockers = [Blocker(Code.EVIDENCE_CHANGED)]
    if draft._state.adding:
        draft.save(force_insert=True)
    if draft.cited_ids:
        receipt.evidence.filter(ref__in=draft.cited_ids).update(cited=True)
    receipt.add_blockers(blockers)
