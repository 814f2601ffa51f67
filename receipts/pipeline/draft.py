"""Wording an answer from a receipt's evidence, with one more try if the check finds a fault."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from django.db import DatabaseError
from django.utils import timezone, translation

from receipts.blockers import Blocker, Code
from receipts.checks.findings import Findings
from receipts.drafters import Brief, DraftDeclined, Drafter, DraftFailed, Redrafter
from receipts.drafters.quoting import QuotingDrafter
from receipts.inquiry import Inquiry
from receipts.models import DraftRecord, EvidenceRecord, Receipt
from receipts.pipeline.check import Check
from receipts.pipeline.models_in_use import drafter_for
from receipts.pipeline.results import Basis
from receipts.pipeline.with_model.asking import masked_evidence, turns_of
from receipts.values import Draft, Evidence

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    """Not yet stored."""

    draft: DraftRecord | None = None
    blockers: Sequence[Blocker] = ()


def write_draft(
    inquiry: Inquiry,
    basis: Basis,
    receipt: Receipt,
    *,
    check: bool = True,
    unsaved: Sequence[EvidenceRecord] | None = None,
) -> Written:
    """Without `check`, only code looks for faults to put right, and the draft is left unchecked.

    `unsaved` is the evidence of a receipt that is not in the database.
    """
    checking = Check(receipt, basis.moderator, turns_of(inquiry), basis.deadline, unsaved)
    if inquiry.draft and inquiry.ai_consent:
        record = _record(receipt, inquiry.draft, "supplied")
        return Written(record, checking.finish(record, checking.examine(record)))
    if receipt.blockers:
        return Written()
    examine = checking.examine if check else checking.examine_by_code
    if basis.quotation:
        record = _record(receipt, basis.quotation, QuotingDrafter.name, quoted=True)
        return Written(record, checking.finish(record, examine(record)) if check else ())

    writer = drafter_for(basis.has_model)
    brief = _brief(inquiry, basis, writer)
    try:
        if not brief.evidence:
            raise DraftDeclined
        with translation.override(receipt.language):
            record = _record(receipt, writer.draft(brief), writer.name, quoted=writer.quotes)
    except DatabaseError:
        raise
    except DraftDeclined as reason:
        return Written(blockers=[Blocker(Code.NO_EVIDENCE, staff_note=str(reason))])
    except Exception as failure:  # whatever goes wrong in a drafter, the asker must get a person
        if not isinstance(failure, DraftFailed):
            logger.exception("The drafter crashed on receipt %s", receipt.pk)
        return Written(
            blockers=[Blocker(Code.DRAFT_FAILED, staff_note=str(failure) or type(failure).__name__)]
        )

    findings = examine(record)
    if second := _second_try(writer, brief, record, findings, basis):
        record = _record(receipt, second, writer.name, quoted=writer.quotes)
        findings = examine(record)
    return Written(record, checking.finish(record, findings) if check else ())


def known_draft(inquiry: Inquiry, basis: Basis) -> Draft | None:
    """The caller's draft, or the quotation, which may be empty. None for any other drafter."""
    if inquiry.draft:
        return inquiry.draft
    if not isinstance(writer := drafter_for(basis.has_model), QuotingDrafter):
        return None
    with suppress(DraftFailed), translation.override(basis.language):
        return writer.draft(_brief(inquiry, basis, writer))
    return Draft("")


def _second_try(
    writer: Drafter, brief: Brief, first: DraftRecord, findings: Findings, basis: Basis
) -> Draft | None:
    faults = [each.message for each in findings.blockers]
    if brief.max_characters and len(first.text) > brief.max_characters:
        faults.append(f"It has {len(first.text)} characters, and {brief.max_characters} fit.")
    is_unchecked = any(each.code in (Code.CHECKER_FAILED, Code.MODERATION_HOLD) for each in findings.blockers)
    if not faults or is_unchecked or not isinstance(writer, Redrafter):
        return None
    try:
        # A reason may quote an excerpt as it is stored.
        with translation.override(brief.language):
            return writer.redraft(brief, first.value, [basis.moderator.mask(fault) for fault in faults])
    except DatabaseError:
        raise
    except Exception as failure:  # staff can correct the first draft, and see why it was held
        if not isinstance(failure, DraftFailed):
            logger.exception("The drafter crashed on receipt %s", first.receipt_id)
        return None


def _brief(inquiry: Inquiry, basis: Basis, writer: Drafter) -> Brief:
    standing = [item for item in basis.evidence if item.id not in basis.overruled_ids]
    evidence = tuple(_without(basis.unsaid, item) for item in basis.policy.usable(standing, timezone.now()))
    brief = Brief(
        basis.trace.query,
        evidence,
        basis.policy.official_required,
        basis.language,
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
        question=basis.question,  # as the asker wrote it; the turns before it say what it continues
        context=tuple(replace(turn, text=mask(turn.text)) for turn in turns_of(inquiry)),
        evidence=tuple(masked_evidence(item, basis.moderator) for item in evidence),
    )


def _without(sentences: Sequence[str], item: Evidence) -> Evidence:
    for sentence in sentences:
        item = replace(item, excerpt=item.excerpt.replace(sentence, ""))
    return item


def _record(receipt: Receipt, draft: Draft, drafter: str, *, quoted: bool = False) -> DraftRecord:
    return DraftRecord(
        receipt=receipt,
        drafter=drafter,
        quoted=quoted,
        text=draft.text,
        used_evidence_ids=list(draft.used_evidence_ids),
        limitations=list(draft.limitations),
    )
