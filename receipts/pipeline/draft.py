"""The second step: wording an answer from a receipt's evidence."""

import logging
from dataclasses import replace

from django.db import DatabaseError, transaction
from django.utils import timezone, translation

from receipts.blockers import Blocker, Code
from receipts.drafters import Brief, DraftFailed, drafter
from receipts.models import DraftRecord, Receipt
from receipts.pipeline.issue import Setting, add_blockers
from receipts.policy.moderation import Moderator
from receipts.values import Draft

logger = logging.getLogger(__name__)


def write_draft(receipt: Receipt, setting: Setting | None = None) -> DraftRecord | None:
    """None when the receipt is blocked, or when the drafter fails, which then blocks it."""
    if receipt.requires_human:
        return None
    setting = setting or Setting()
    policy = receipt.applied_policy
    evidence = policy.usable(
        [record.value for record in receipt.evidence.filter(overruled=False)], timezone.now()
    )
    writer = drafter()
    brief = Brief(
        receipt.question, evidence, policy.official_required, receipt.language, (), setting.max_characters
    )
    if not writer.quotes:
        mask = Moderator().mask
        brief = replace(
            brief,
            context=tuple(replace(turn, text=mask(turn.text)) for turn in setting.context),
            evidence=tuple(
                item if item.is_official else replace(item, excerpt=mask(item.excerpt)) for item in evidence
            ),
        )
    try:
        with translation.override(receipt.language):
            draft = writer.draft(brief)
    except DatabaseError:
        raise
    except Exception as failure:  # whatever goes wrong in a drafter, the asker must get a person
        if not isinstance(failure, DraftFailed):
            logger.exception("The drafter crashed on receipt %s", receipt.pk)
        add_blockers(receipt, [Blocker(Code.DRAFT_FAILED, staff_note=str(failure) or type(failure).__name__)])
        return None
    return record_draft(receipt, draft, drafter=writer.name, quoted=writer.quotes)


@transaction.atomic
def record_draft(receipt: Receipt, draft: Draft, *, drafter: str, quoted: bool = False) -> DraftRecord:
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
