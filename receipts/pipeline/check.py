"""The third step: checking a stored draft against the stored originals. It takes only the draft's id."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from provenance.text.characters import fold, sha256
from receipts.blockers import Blocker, Code
from receipts.checks.findings import examine
from receipts.models import DraftRecord, Receipt
from receipts.pipeline.issue import add_blockers
from receipts.policy.moderation import Moderator
from receipts.policy.requirements import CommunityUse, Policy
from receipts.records.originals import outdated_ids
from receipts.values import Support, Verdict


def check_draft(draft_id: int) -> Receipt:
    """Returns the receipt with every blocker on it. `receipt.draft.answer` is the text to send."""
    draft = DraftRecord.objects.select_related("receipt").get(pk=draft_id)
    receipt = draft.receipt
    if draft.checked_at:
        return receipt
    policy = receipt.applied_policy
    records = list(receipt.evidence.all())
    now = timezone.now()
    with translation.override(receipt.language):
        findings = examine(
            draft.value,
            [record.value for record in records],
            policy,
            now=now,
            community_label=_community_label(policy),
            off_limits=[*receipt.withheld_ids, *(record.ref for record in records if record.overruled)],
        )
    cited = [record for record in records if record.ref in findings.cited_ids]
    blockers = list(findings.blockers)
    if _only_repeats(receipt.question, findings.verdicts):
        blockers.append(Blocker(Code.DRAFT_FAILED, staff_note="The draft only repeats the question."))
    altered = [record.ref for record in cited if sha256(record.excerpt) != record.excerpt_hash]
    if outdated := altered + outdated_ids(receipt, list(findings.cited_ids)):
        blockers.append(Blocker.about(Code.EVIDENCE_CHANGED, outdated))
    blockers += Moderator().blockers(
        "\n".join([draft.text, *draft.limitations]),
        published="\n".join(record.excerpt for record in cited if record.value.is_official),
    )
    if policy.needs_review:
        blockers.append(Blocker(Code.REVIEW_REQUIRED))

    results = {
        "answer": findings.answer,
        "cited_ids": list(findings.cited_ids),
        "verdicts": [asdict(verdict) for verdict in findings.verdicts],
        "checked_at": now,
    }
    vars(draft).update(results)
    with transaction.atomic():
        DraftRecord.objects.filter(pk=draft.pk, checked_at=None, receipt__erased_at=None).update(**results)
        receipt.evidence.filter(ref__in=findings.cited_ids).update(cited=True)
        add_blockers(receipt, blockers)
    return receipt


def _only_repeats(question: str, verdicts: Sequence[Verdict]) -> bool:
    """A question back to the asker needs no source, but their own question is no reply."""
    return bool(verdicts) and all(
        verdict.support == Support.NOT_A_CLAIM and fold(verdict.sentence) in fold(question)
        for verdict in verdicts
    )


def _community_label(policy: Policy) -> str:
    if policy.community_use == CommunityUse.CAUTION:
        return _("Caution from community experience: ")
    return _("Community experience: ")
