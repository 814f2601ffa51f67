"""From the asker's choice of purpose to the policy that applies."""

from collections.abc import Collection, Iterable
from typing import Any

from provenance.runtime.errors import Refused
from receipts.models import Purpose
from receipts.policy.moderation import holds_term
from receipts.requirements import Policy

# Every question reads these. The ORM would take four times as long to write the query as to run it.
_WITH_RULES = """
    SELECT purpose.*, rule.terms FROM receipts_purpose purpose
    LEFT JOIN receipts_purposerule rule ON rule.purpose_id = purpose.id AND rule.is_active
    ORDER BY purpose.position, purpose.code
"""


class Purposes:
    """The purposes and their tightening rules, read in one query."""

    def __init__(self) -> None:
        rows: list[Any] = list(Purpose.objects.raw(_WITH_RULES))
        self._by_code: dict[str, Purpose] = {purpose.code: purpose for purpose in rows}
        self._rules = [(purpose.terms, purpose.policy) for purpose in rows if purpose.terms]

    def named(self, code: str) -> Purpose:
        offered = [each for each, purpose in self._by_code.items() if purpose.is_active]
        if code not in offered:
            raise Refused(f"Unknown purpose {code[:60]!r}. Choose one of: {', '.join(offered)}.")
        return self._by_code[code]

    def policy(self, code: str, *, also: Collection[str] = ()) -> Policy:
        policy = self.named(code).policy
        for other in sorted(self._by_code.keys() & set(also) - {code}):
            policy = policy.tightened(self._by_code[other].policy)
        return policy

    def tightened(self, policy: Policy, text: str) -> Policy:
        return tightened(policy, text, self._rules)


def purpose_named(code: str) -> Purpose:
    return Purposes().named(code)


def tightened(policy: Policy, text: str, rules: Iterable[tuple[str, Policy]]) -> Policy:
    """Each rule is its terms, and the policy that they bring."""
    for terms, stricter in rules:
        if stricter.purpose not in (policy.purpose, *policy.tightened_by) and holds_term(text, terms):
            policy = policy.tightened(stricter)
    return policy
