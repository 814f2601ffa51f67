"""What a change of policy would have done to recent receipts. It stores nothing and calls no model server."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import Model

from provenance.kinds import Kind, visible_kinds
from provenance.models import TrustRule
from provenance.scope import Scope
from provenance.trust import Trust, TrustRules
from receipts.blockers import Code
from receipts.inquiry import Inquiry
from receipts.models import DraftRecord, ModerationRule, Purpose, PurposeRule, Receipt
from receipts.pipeline.select import select
from receipts.pipeline.understand import Reading
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import tightened
from receipts.policy.requirements import Policy, citation_blockers, evidence_blockers
from receipts.values import Evidence

RECENT = 200

# These come from the sources' words or from the drafter, so no policy changes them.
_BEYOND_POLICY = {
    Code.EVIDENCE_CONFLICT,
    Code.DRAFT_FAILED,
    Code.NO_CITATION,
    Code.UNKNOWN_EVIDENCE,
    Code.UNKNOWN_LINK,
    Code.UNSUPPORTED_CLAIM,
}


@dataclass(frozen=True)
class Difference:
    receipt: Receipt
    before: list[Code]  # empty: the answer is sent
    after: list[Code]


def replay(proposal: Model) -> tuple[int, list[Difference]]:
    """Takes an unsaved purpose or rule. Returns how many receipts were replayed, and the differences."""
    current, proposed = _Rules(None), _Rules(proposal)
    recent = Receipt.objects.filter(erased_at=None, purpose__in=current.purposes).exclude(question="")
    receipts = list(
        recent.asked().select_related("draft").prefetch_related("evidence").order_by("-created_at")[:RECENT]
    )
    differences = []
    for receipt in receipts:
        before = current.blockers(receipt, current)
        after = proposed.blockers(receipt, current)
        if before != after:
            differences.append(Difference(receipt, before, after))
    return len(receipts), differences


class _Rules:
    def __init__(self, proposal: Model | None) -> None:
        def stored(model: Any) -> list[Any]:
            rows = [row for row in model.objects.all() if row != proposal]
            return [*rows, proposal] if isinstance(proposal, model) else rows

        self.purposes = {purpose.code: purpose for purpose in stored(Purpose)}
        by_id = {purpose.pk: purpose for purpose in self.purposes.values()}
        self.tightening = [rule for rule in stored(PurposeRule) if rule.is_active]
        for rule in self.tightening:
            rule.purpose = by_id[rule.purpose_id]
        self.moderator = Moderator(rule for rule in stored(ModerationRule) if rule.is_active)
        self.trust = TrustRules(stored(TrustRule))

    def policy(self, receipt: Receipt) -> Policy:
        rules = [(rule.terms, rule.purpose.policy) for rule in self.tightening]
        return tightened(self.purposes[receipt.purpose].policy, receipt.query or receipt.question, rules)

    def blockers(self, receipt: Receipt, current: "_Rules") -> list[Code]:
        policy = self.policy(receipt)
        found = [record.value for record in receipt.evidence.all() if not record.overruled]
        if not found and policy.min_relevance < current.policy(receipt).min_relevance:
            scope = Scope(receipt.product, receipt.version)
            asked = Inquiry(receipt.question, receipt.purpose, audience=receipt.audience, scope=scope)
            reading = Reading(receipt.query or receipt.question)
            found = list(select(asked, [reading], policy, self.moderator.mask).evidence)
        evidence = [
            item
            for item in map(self._reclassified, found)
            if item.kind in visible_kinds(receipt.audience)
            and (item.relevance >= policy.min_relevance or item.kind == Kind.FAQ)
        ]
        asked_at = receipt.created_at
        codes = [blocker.code for blocker in evidence_blockers(policy, evidence, asked_at)]
        if not codes:
            codes += [blocker.code for blocker in receipt.blocker_list if blocker.code in _BEYOND_POLICY]
            codes += self._draft_codes(getattr(receipt, "draft", None), policy, evidence, asked_at)
        return [Code(code) for code in dict.fromkeys(codes)]

    def _draft_codes(
        self, draft: DraftRecord | None, policy: Policy, evidence: Sequence[Evidence], now: datetime
    ) -> list[str]:
        codes = []
        if draft:
            by_id = {item.id: item for item in evidence}
            cited = [by_id[each] for each in draft.cited_ids if each in by_id]
            codes += [
                blocker.code for blocker in citation_blockers(policy, cited=cited, basis=cited, now=now)
            ]
            published = "\n".join(item.excerpt for item in cited if item.is_official)
            if self.moderator.objections(draft.text, published=published):
                codes.append(Code.MODERATION_HOLD)
        return [*codes, Code.REVIEW_REQUIRED] if policy.needs_review else codes

    def _reclassified(self, item: Evidence) -> Evidence:
        if not item.url:
            return item
        # A file that was imported as internal stays so where no rule speaks.
        default = Trust(Kind.INTERNAL) if item.kind == Kind.INTERNAL else None
        return replace(item, kind=self.trust.classify(item.url, default).kind)
