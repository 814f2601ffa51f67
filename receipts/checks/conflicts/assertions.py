"""Two statements of which one says yes and the other no, or that name different defaults."""

import re
from itertools import product

from receipts.checks.conflicts import subjects
from receipts.checks.conflicts.asked import AskedFor
from receipts.checks.conflicts.disputes import DisputedSentences
from receipts.checks.grounding.polarity import has_opposite_word
from receipts.statements.clauses import Clause, Sentence, words_of
from receipts.statements.words import substance

MOST_OWN_MATTER = 2.25  # A statement with more to say than this is about something else.
TWINS = 0.5  # The same, where the question did not ask for a yes or a no.

# All of these say "you can", so "supports SSO" answers "cannot use SSO".
_POSSIBLE = frozenset({"use", "support", "allow", "work", "receiv"})
_CAN = re.compile(r"\bcan\b|possible|でき|可能|[えけれせ]ます")
_NOT_ASSERTED = re.compile(
    r"^(?:if|when|unless|until|without|whether|that|which|so|because|since|while|for|see|to)\b|^[^\w]|:$|"
    r"(?:場合は?|とき|[れけ]ば|たら|ずに|(?:場合|こと)[がも]あ(?:る|ります)。?|\?|か。)$",
    re.I,
)
_ENDS_A_SENTENCE = re.compile(r"[.。!|]$|[すんるいだ]$")


def disputed_assertion(
    asked: AskedFor, first: Sentence, second: Sentence, firsts: list[Sentence], seconds: list[Sentence]
) -> DisputedSentences | None:
    """`firsts` and `seconds` are all that each source says on the topic."""
    sides = (first, second)
    if not any(one.may_deny or "default" in one.words for one in sides):
        return None
    if not all(_ENDS_A_SENTENCE.search(one.text) for one in sides):
        return None
    for one, other in product(first.clauses, second.clauses):
        denial, statement = ((one, first), (other, second))[:: 1 if one.is_negative else -1]
        if (
            not any(_NOT_ASSERTED.search(clause.text) for clause in (one, other))
            and (_opposite_defaults(one, other) or _rules_out(asked, *denial, *statement))
            and subjects.scopes_meet(asked, one.scope, other.scope)
            and not subjects.has_own_condition(asked, denial[1], statement[1])
            and not subjects.about_different_things(asked, first, second)
            and not (_also_says(asked, firsts, other) or _also_says(asked, seconds, one))
        ):
            return DisputedSentences(first, second, one.text, other.text)
    return _different_default(asked, first, second)


def _opposite_defaults(one: Clause, other: Clause) -> bool:
    is_one_word = len(one.words ^ other.words) == 2 and "default" in one.words & other.words
    return is_one_word and one.is_negative == other.is_negative and has_opposite_word(one.words, other.words)


def _rules_out(
    asked: AskedFor, denial: Clause, denied_in: Sentence, statement: Clause, stated_in: Sentence
) -> bool:
    """A denial rules out a statement that is at least as specific: "no export" and "export as CSV"."""
    if not denial.is_negative or statement.is_negative:
        return False
    denied = denial.words - _POSSIBLE
    shared = denied & statement.words
    says_can = statement.words & _POSSIBLE or _CAN.search(statement.text)
    # "Unlimited" and "free" answer how many and how much.
    is_asked = asked.is_closed or bool(asked.kinds and shared & {"limit", "price"} and stated_in.figures)
    if len(shared) < (1 if is_asked and (says_can or not denial.words & _POSSIBLE) else 2):
        return False
    at_issue = asked.subject - _POSSIBLE - stated_in.context_words or asked.subject
    most = MOST_OWN_MATTER if is_asked else TWINS
    unmatched = denied - stated_in.words - stated_in.context_words
    return (
        2 * len(at_issue & shared) >= len(at_issue)
        and not any(figure.quantity.bound == "least" for figure in denied_in.figures)
        and substance(unmatched) <= TWINS
        and unmatched.isdisjoint(denial.negation.denied[:1])
        and subjects.own_matter(asked, statement.words, denied_in) <= most
        and subjects.own_matter(asked, stated_in.words, denied_in) <= 2 * most
        and subjects.own_matter(asked, denied_in.words, stated_in) <= 2 * most
    )


def _also_says(asked: AskedFor, source: list[Sentence], clause: Clause) -> bool:
    """A source that says both yes and no is drawing a distinction, not disagreeing."""
    return any(
        own.is_negative == clause.is_negative
        and len(own.words & clause.words) >= 0.55 * len(own.words | clause.words)
        and subjects.scopes_meet(asked, own.scope, clause.scope)
        for other in source
        for own in other.clauses
    )


def _different_default(asked: AskedFor, first: Sentence, second: Sentence) -> DisputedSentences | None:
    """A thing has one default, whereas it may support any number of formats."""
    if "default" not in first.words & second.words or len(first.words & second.words) < 2:
        return None
    ones, others = subjects.own_literals(first, second), subjects.own_literals(second, first)
    if len(ones) != 1 or len(others) != 1:
        return None
    names = words_of(f"{ones[0]} {others[0]}")
    if (
        asked.words & names
        or substance((first.words ^ second.words) - names) > TWINS
        or not subjects.scopes_meet(asked, first.scope, second.scope)
        or any(figure.quantity.unit for figure in (*first.figures, *second.figures))
    ):
        return None
    return DisputedSentences(first, second, ones[0], others[0])
