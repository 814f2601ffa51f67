"""Wording an answer from a receipt's evidence."""

import logging
from dataclasses import replace

from django.db import DatabaseError
from django.utils import timezone, translation

from receipts.blockers import Blocker, Code
from receipts.drafters import Brief, DraftDeclined, Drafter, DraftFailed, Redrafter, drafter
from receipts.inquiry import Inquiry
from receipts.models import DraftRecord, Receipt
from receipts.pipeline.check import draft_faults
from receipts.pipeline.gather import Basis
from receipts.pipeline.model_consultation import masked_evidence, masked_turns
from receipts.values import Draft

logger = logging.getLogger(__name__)


def write_draft(inquiry: Inquiry, basis: Basis, receipt: Receipt) -> DraftRecord | None:
    """Not yet stored. None when the receipt is blocked, or when the drafter fails, which then blocks it."""
    if inquiry.draft and inquiry.ai_consent:
        return _record(receipt, inquiry.draft, drafter="supplied")
    if receipt.blockers:
        return None
    writer = drafter()
    brief = _brief(inquiry, basis, receipt, writer)
    if not brief.evidence:
        receipt.add_blockers([Blocker(Code.NO_EVIDENCE)])
        return None
    try:
        with translation.override(receipt.language):
            draft = writer.draft(brief)
            if isinstance(writer, Redrafter):
                draft = _put_right(draft, writer, brief, basis)
    except DatabaseError:
        raise
    except DraftDeclined as reason:
        receipt.add_blockers([Blocker(Code.NO_EVIDENCE, staff_note=str(reason))])
        return None
    except Exception as failure:  # whatever goes wrong in a drafter, the asker must get a person
        if not isinstance(failure, DraftFailed):
            logger.exception("The drafter crashed on receipt %s", receipt.pk)
        receipt.add_blockers([Blocker(Code.DRAFT_FAILED, staff_note=str(failure) or type(failure).__name__)])
        return None
    return _record(receipt, draft, drafter=writer.name, quoted=writer.quotes)


def _put_right(draft: Draft, writer: Redrafter, brief: Brief, basis: Basis) -> Draft:
    """One more try for a draft that the check would hold. Whichever is returned is checked in full."""
    offered = {item.id for item in brief.evidence}
    originals = [item for item in basis.evidence if item.id in offered]
    faults = [fault.message for fault in draft_faults(draft, basis.question, originals, basis.policy)]
    if brief.max_characters and len(draft.text) > brief.max_characters:
        faults.append(f"It has {len(draft.text)} characters, and {brief.max_characters} fit.")
    if not faults:
        return draft
    try:
        # A reason may quote an excerpt as it is stored.
        return writer.redraft(brief, draft, [basis.moderator.mask(fault) for fault in faults])
    except DraftFailed:
        return draft  # staff can correct it, and see why it was held


def _brief(inquiry: Inquiry, basis: Basis, receipt: Receipt, writer: Drafter) -> Brief:
    standing = [item for item in basis.evidence if item.id not in basis.overruled_ids]
    evidence = basis.policy.usable(standing, timezone.now())
    brief = Brief(
        basis.trace.query,
        evidence,
        basis.policy.official_required,
        receipt.language,
        max_characters=inquiry.max_characters,
        deadline=basis.deadline,
        parts=tuple(part for part in basis.parts if part.evidence_ids),
    )
    if writer.quotes:
        # Quoting an article back to its own author would answer nothing.
        own = inquiry.article.origin if inquiry.article else None
        return replace(brief, evidence=tuple(item for item in evidence if item.url != own))
    mask = basis.moderator.mask
    return replace(
        brief,
        # A model's query served the search. What is answered is what the asker wrote.
        question=basis.question if basis.is_reworded else brief.question,
        context=masked_turns(inquiry, mask),
        evidence=tuple(masked_evidence(item, mask) for item in evidence),
    )


def _record(receipt: Receipt, draft: Draft, *, drafter: str, quoted: bool = False) -> DraftRecord:
    return DraftRecord(
        receipt=receipt,
        drafter=drafter,
        quoted=quoted,
        text=draft.text,
        used_evidence_ids=list(draft.used_evidence_ids),
        limitations=list(draft.limitations),
    )
