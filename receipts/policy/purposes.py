"""From the asker's choice of purpose to the policy that applies."""

from collections.abc import Collection

from provenance.runtime.errors import Refused
from receipts.models import Purpose, PurposeRule
from receipts.policy.moderation import holds_term
from receipts.policy.requirements import Policy


def purpose_named(code: str) -> Purpose:
    offered = {purpose.code: purpose for purpose in Purpose.objects.filter(is_active=True)}
    if code not in offered:
        raise Refused(f"Unknown purpose {code[:60]!r}. Choose one of: {', '.join(offered)}.")
    return offered[code]


def policy_for(code: str, *, also: Collection[str] = ()) -> Policy:
    """The policy of a purpose, made as strict as those of the purposes in `also`."""
    policy = _policy_of(purpose_named(code))
    for other in Purpose.objects.filter(code__in=set(also) - {code}).order_by("code"):
        policy = policy.tightened(_policy_of(other))
    return policy


def tightened_by_rules(policy: Policy, text: str) -> Policy:
    """Adds the policy of each purpose that has a rule with a term that `text` holds."""
    rules = PurposeRule.objects.filter(is_active=True).select_related("purpose").order_by("purpose", "pk")
    for rule in rules:
        is_applied = rule.purpose.code in (policy.purpose, *policy.tightened_by)
        if not is_applied and holds_term(text, rule.terms):
            policy = policy.tightened(_policy_of(rule.purpose))
    return policy


def _policy_of(purpose: Purpose) -> Policy:
    return Policy(
        purpose.code,
        purpose.official_required,
        purpose.community_use,
        purpose.needs_review,
        purpose.min_relevance,
        purpose.max_age_days,
    )
