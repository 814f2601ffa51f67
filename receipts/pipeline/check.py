"""The last stage: checking a draft. It gets the draft and the stored originals, and no reasons."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from provenance.text.characters import sha256
from receipts.blockers import Blocker, Code
from receipts.checks.findings import Findings, examine
from receipts.models import DraftRecord, EvidenceRecord, Receipt
from receipts.policy.moderation import Moderator
from receipts.records.originals import status_now
from receipts.requirements import CommunityUse, Policy
from receipts.values import Draft, Evidence, Support


def draft_faults(draft: Draft, question: str, evidence: Sequence[Evidence], policy: Policy) -> list[Blocker]:
    """What rewording could put right, before anything is stored. Each `message` tells a drafter why.

    It releases nothing: moderation, review and the originals are left to `check_draft`.
    """
    with translation.override("en"):
        findings = _examine(draft, question, evidence, policy)
    reasons = [
        f"“{verdict.sentence}”: {verdict.reason}"
        for verdict in findings.verdicts
        if verdict.support == Support.UNSUPPORTED
    ]
    details: dict[str, str] = {Code.UNSUPPORTED_CLAIM: "\n".join(reasons)}
    return [
        Blocker(each.code, details.get(each.code) or each.detail or each.staff_note)
        for each in findings.blockers
    ]


def check_draft(draft_id: int) -> Receipt:
    """Returns the receipt with every blocker on it. `receipt.draft.answer` is the text to send."""
    draft = DraftRecord.objects.select_related("receipt").get(pk=draft_id)
    receipt = draft.receipt
    if draft.checked_at:
        return receipt
    blockers = judge_draft(draft, Moderator())
    results = {name: getattr(draft, name) for name in ("answer", "cited_ids", "verdicts", "checked_at")}
    with transaction.atomic(savepoint=False):
        DraftRecord.objects.filter(pk=draft.pk, checked_at=None, receipt__erased_at=None).update(**results)
        receipt.evidence.filter(ref__in=draft.cited_ids).update(cited=True)
        receipt.add_blockers(blockers)
    return receipt


def judge_draft(draft: DraftRecord, moderator: Moderator) -> list[Blocker]:
    """Re-reads the originals, notes the results on `draft` and returns its blockers. It stores nothing."""
    receipt = draft.receipt
    policy = receipt.applied_policy
    records = receipt.evidence_with_originals()
    off_limits = [*receipt.withheld_ids, *(record.ref for record in records if record.overruled)]
    with translation.override(receipt.language):
        findings = _examine(
            draft.value, receipt.question, [each.value for each in records], policy, off_limits
        )
    cited = [record for record in records if record.ref in findings.cited_ids]
    blockers = list(findings.blockers)
    if outdated := [record.ref for record in cited if not _still_stands(record)]:
        blockers.append(Blocker.about(Code.EVIDENCE_CHANGED, outdated))
    blockers += moderator.blockers(
        "\n".join([draft.text, *draft.limitations]),
        published="\n".join(record.excerpt for record in cited if record.value.is_official),
    )
    if policy.needs_review:
        blockers.append(Blocker(Code.REVIEW_REQUIRED))

    draft.answer, draft.cited_ids = findings.answer, list(findings.cited_ids)
    draft.verdicts, draft.checked_at = [asdict(verdict) for verdict in findings.verdicts], timezone.now()
    return blockers


def _examine(
    draft: Draft,
    question: str,
    evidence: Sequence[Evidence],
    policy: Policy,
    off_limits: Collection[str] = (),
) -> Findings:
    return examine(
        draft,
        question,
        evidence,
        policy,
        now=timezone.now(),
        community_label=_community_label(policy),
        off_limits=off_limits,
    )


def _still_stands(record: EvidenceRecord) -> bool:
    return sha256(record.excerpt) == record.excerpt_hash and status_now(record) == record.Status.CURRENT


def _community_label(policy: Policy) -> str:
    if policy.community_use == CommunityUse.CAUTION:
        return _("Caution from community experience: ")
    return _("Community experience: ")
