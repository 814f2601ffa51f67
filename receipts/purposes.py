"""From the asker's choice of purpose to the policy that applies."""

from provenance.errors import Refused
from receipts.models import Purpose, PurposeRule
from receipts.moderation import holds_term
from receipts.policy import Policy


def purpose_named(code: str) -> Purpose:
    offered = {purpose.code: purpose for purpose in Purpose.objects.filter(is_active=True)}
    if code not in offered:
        raise Refused(f"Unknown purpose {code[:60]!r}. Choose one of: {', '.join(offered)}.")
    return offered[code]


def policy_for(purpose: Purpose, question: str) -> Policy:
    policy = purpose.policy
    for rule in PurposeRule.objects.filter(is_active=True).exclude(purpose=purpose).select_related("purpose"):
        if holds_term(question, rule.terms):
            policy = policy.tightened(rule.purpose.policy)
    return policy
