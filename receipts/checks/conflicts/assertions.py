"""Two sources of which one says yes and the other no, or that name different defaults."""

import re
from itertools import product

from receipts.checks.conflicts import subjects
from receipts.checks.conflicts.asked import ON_TOPIC, Asked
from receipts.checks.conflicts.disputes import Dispute
from receipts.checks.grounding.polarity import has_opposite_word
from receipts.statements.clauses import Clause, Sentence
from receipts.statements.words import content_words, substance, weight

MOST_OWN_MATTER = 3.0  # A statement with more to say than this is about something else.

# All of these say "you can", so "supports SSO" answers "cannot use SSO".
_POSSIBLE = frozenset(content_words("use support allow work get"))
_CAN = re.compile(r"\bcan\b|possible|でき|可能|[えけれせ]ます")
_NOT_ASSERTED = re.compile(
    r"^(?:if|when|unless|until|without|whether|that|which|so|because|since|while|for|see)\b|"
    r"(?:場合は?|とき|[れけ]ば|たら|ずに|(?:場合|こと)[がも]あ(?:る|ります)。?|\?|か。)$",
    re.I,
)


def disputed_assertion(asked: Asked, firsts: list[Sentence], seconds: list[Sentence]) -> Dispute | None:
    for first, second in product(firsts, seconds):
        if asked.share_in(first, second) < ON_TOPIC:
            continue
        for one, other in product(first.clauses, second.clauses):
            if (
                _contradict(asked, one, first, other, second)
                and _same_case(asked, one, first, other, second)
                and not (_also_says(asked, firsts, other) or _also_says(asked, seconds, one))
            ):
                return Dispute(first, second, one.text, other.text)
        if dispute := _different_default(asked, first, second):
            return dispute
    return None


def _contradict(asked: Asked, one: Clause, first: Sentence, other: Clause, second: Sentence) -> bool:
    if _NOT_ASSERTED.search(one.text) or _NOT_ASSERTED.search(other.text):
        return False
    if one.is_negative == other.is_negative:
        differing = one.words ^ other.words
        return (
            len(differing) == 2 < len(one.words)
            and has_opposite_word(one.words, other.words)
            and "default" in one.words
        )
    if one.is_negative:
        return _rules_out(asked, one, other, second)
    return _rules_out(asked, other, one, first)


def _rules_out(asked: Asked, denial: Clause, statement: Clause, stated_in: Sentence) -> bool:
    """A denial rules out a statement that is at least as specific: "no export" and "export as CSV"."""
    denied = denial.words - _POSSIBLE
    says_can = statement.words & _POSSIBLE or _CAN.search(statement.text)
    if denial.words & _POSSIBLE and not says_can and len(denied & statement.words) < 2:
        return False
    head = next((word for word in denial.negation.denied if word in denied), "")
    if not denied & statement.words or (head and head not in statement.words and weight(head) == 1):
        return False
    at_issue = asked.words - _POSSIBLE - stated_in.context_words or asked.words
    if len(at_issue & denied & statement.words) < len(at_issue) / 2:
        return False
    if substance(statement.words - denial.words - asked.words) > MOST_OWN_MATTER:
        return False
    unmatched = denied - stated_in.words - stated_in.context_words
    return substance(unmatched) <= max(0.5, 0.2 * substance(denied))


def _same_case(asked: Asked, one: Clause, first: Sentence, other: Clause, second: Sentence) -> bool:
    denial, statement = (first, second) if one.is_negative else (second, first)
    return (
        subjects.scopes_meet(asked, one.scope, other.scope)
        and not subjects.has_own_condition(asked, denial, statement)
        and not subjects.about_different_things(first, second)
    )


def _also_says(asked: Asked, source: list[Sentence], clause: Clause) -> bool:
    """A source that says both yes and no is drawing a distinction, not disagreeing."""
    return any(
        own.is_negative == clause.is_negative
        and subjects.similarity(own.words, clause.words) >= 0.7
        and subjects.scopes_meet(asked, own.scope, clause.scope)
        for other in source
        for own in other.clauses
    )


def _different_default(asked: Asked, first: Sentence, second: Sentence) -> Dispute | None:
    """A thing has one default, whereas it may support any number of formats."""
    if "default" not in first.words & second.words or not subjects.scopes_meet(
        asked, first.scope, second.scope
    ):
        return None
    ones, others = subjects.own_literals(first, second), subjects.own_literals(second, first)
    if len(ones) != 1 or len(others) != 1 or asked.words & set(content_words(f"{ones[0]} {others[0]}")):
        return None
    rest = [
        one.words - set(content_words(name)) - _POSSIBLE
        for one, name in ((first, ones[0]), (second, others[0]))
    ]
    if subjects.similarity(*rest) < 0.75 or any(
        sentence.figures and sentence.figures[0].quantity.unit for sentence in (first, second)
    ):
        return None
    return Dispute(first, second, ones[0], others[0])
