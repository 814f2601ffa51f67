"""Wording an answer from a receipt's evidence."""

import logging
from dataclasses import replace

from django.db import DatabaseError, transaction
from django.utils import timezone, translation

from receipts.blockers import Blocker, Code
from receipts.drafters import Brief, Drafter, DraftFailed, drafter
from receipts.inquiry import Inquiry
from receipts.models import DraftRecord, Receipt
from receipts.pipeline.gather import Basis
from receipts.values import Draft

logger = logging.getLogger(__name__)


def write_draft(inquiry: Inquiry, basis: Basis, receipt: Receipt) -> DraftRecord | None:
    """None when the receipt is blocked, or when the drafter fails, which then blocks it."""
    if inquiry.draft and inquiry.ai_consent:
        return _stored(receipt, inquiry.draft, drafter="supplied")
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
    except DatabaseError:
        raise
    except Exception as failure:  # whatever goes wrong in a drafter, the asker must get a person
        if not isinstance(failure, DraftFailed):
            logger.exception("The drafter crashed on receipt %s", receipt.pk)
        receipt.add_blockers([Blocker(Code.DRAFT_FAILED, staff_note=str(failure) or type(failure).__name__)])
        return None
    return _stored(receipt, draft, drafter=writer.name, quoted=writer.quotes)


def _brief(inquiry: Inquiry, basis: Basis, receipt: Receipt, writer: Drafter) -> Brief:
    standing = [item for item in basis.evidence if item.id not in basis.overruled_ids]
    evidence = basis.policy.usable(standing, timezone.now())
    brief = Brief(
        basis.trace.query,
        evidence,
        basis.policy.official_required,
        receipt.language,
        max_characters=inquiry.max_characters,
    )
    if writer.quotes:
        # Quoting an article back to its own author would answer nothing.
        own = inquiry.article.origin if inquiry.article else None
        return replace(brief, evidence=tuple(item for item in evidence if item.url != own))
    mask = basis.moderator.mask
    turns = [*inquiry.context, *filter(None, [inquiry.target])]
    return replace(
        brief,
        context=tuple(replace(turn, text=mask(turn.text)) for turn in turns),
        evidence=tuple(
            each if each.is_official else replace(each, excerpt=mask(each.excerpt)) for each in evidence
        ),
    )


@transaction.atomic
def _stored(receipt: Receipt, draft: Draft, *, drafter: str, quoted: bool = False) -> DraftRecord:
    if Receipt.objects.select_for_update().values_list("erased_at", flat=True).get(pk=receipt.pk):
        draft = Draft("")  # its source or question was erased while it was being written
    return DraftRecord.objects.create(
        receipt=receipt,
        drafter=drafter,
        quoted=quoted,
        text=draft.text,
        used_evidence_ids=list(draft.used_evidence_ids),
        limitations=list(draft.limitations),
    )
