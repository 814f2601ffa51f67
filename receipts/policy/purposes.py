"""From the asker's choice of purpose to the policy that applies."""

from collections.abc import Collection, Iterable

from provenance.runtime.errors import Refused
from receipts.models import Purpose, PurposeRule
from receipts.policy.moderation import holds_term
from receipts.policy.requirements import Policy


def purpose_named(code: str) -> Purpose:
    offered = {purpose.code: purpose for purpose in Purpose.objects.filter(is_active=True)}
    if code not in offered:
        raise Refused(f"Unknown purpose {code[:60]!r}. Choose one of: {', '.join(offered)}.")
    return offered[code]


def policy_for(purpose: Purpose, question: str, other_purposes: Collection[str] = ()) -> Policy:
    policy = purpose.policy
    if others := set(other_purposes) - {purpose.code}:
        for other in Purpose.objects.filter(code__in=others):
            policy = policy.tightened(other.policy)
    return tightened(policy, question, PurposeRule.objects.filter(is_active=True).select_related("purpose"))


def tightened(policy: Policy, question: str, rules: Iterable[PurposeRule]) -> Policy:
    for rule in rules:
        if rule.purpose.code != policy.purpose and holds_term(question, rule.terms):
            policy = policy.tightened(rule.purpose.policy)
    return policy
