"""A faithful first half of a sentence must not carry an invented second half."""

import re

from django.utils.translation import gettext as _

from receipts.checks.grounding.comparison import Comparison
from receipts.statements.clauses import Clause
from receipts.statements.words import weight

_WAIVED = re.compile(r"\bfree\b|[$¥€£]0\b|(?<!\d)0 ?円|included|無料|無償|as many|何[人回個件度]でも")


def addition(comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    clauses = [] if comparison.is_translated else comparison.claim.clauses
    for clause in clauses:
        if (len(clauses) > 1 and _is_unheard_of(clause, comparison)) or _is_own_promise(clause, comparison):
            return _("The sources say nothing like “%(words)s”.") % {"words": clause.text[:80]}
    return ""


def _is_unheard_of(clause: Clause, comparison: Comparison) -> bool:
    words = clause.words - {"support"}  # Nearly every source says that something is available.
    if any(comparison.presence.get(word, 1.0) for word in words):
        return False
    is_second_statement = re.match(
        r"and (?:also|can|has|is|will|includes|offers|provides|supports|comes)\b", clause.text
    )
    return sum(map(weight, words)) >= (1 if is_second_statement else 2)


def _is_own_promise(clause: Clause, comparison: Comparison) -> bool:
    """That something is free or unlimited takes one word to say, and costs the most when it is wrong."""
    promised = set(clause.negation.denied[:1]) & {"price", "limit"}
    if not (promised and clause.is_negative):
        return False
    return not any(
        _WAIVED.search(other.text.lower().replace("free plan", ""))
        or (other.is_negative and promised & other.words)
        for sentence in comparison.closest
        for other in sentence.clauses
    )
