"""From the asker's choice of purpose to the policy that applies."""

from collections.abc import Collection

from provenance.errors import Refused
from provenance.unsaved import rows_of
from receipts.models import Purpose, PurposeRule
from receipts.policy.moderation import holds_term
from receipts.policy.requirements import Policy


def purpose_named(code: str) -> Purpose:
    in_order = sorted(rows_of(Purpose), key=lambda purpose: purpose.position)
    offered = {purpose.code: purpose for purpose in in_order if purpose.is_active}
    if code not in offered:
        problem = f"Unknown purpose {code[:60]!r}" if code else "A purpose is needed"
        raise Refused(f"{problem}. Choose one of: {', '.join(offered)}.")
    return offered[code]


def policy_for(code: str, *, also: Collection[str] = ()) -> Policy:
    """The policy of a purpose, made as strict as those of the purposes in `also`."""
    policy = _policy_of(purpose_named(code))
    others = set(also) - {code}
    for other in rows_of(Purpose) if others else ():
        if other.code in others:
            policy = policy.tightened(_policy_of(other))
    return policy


def tightened_by_rules(policy: Policy, text: str) -> Policy:
    """Adds the policy of each purpose that has a rule with a term that `text` holds."""
    named = {
        rule.purpose_id for rule in rows_of(PurposeRule) if rule.is_active and holds_term(text, rule.terms)
    }
    for other in rows_of(Purpose) if named else ():
        if other.pk in named and other.code not in (policy.purpose, *policy.tightened_by):
            policy = policy.tightened(_policy_of(other))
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
