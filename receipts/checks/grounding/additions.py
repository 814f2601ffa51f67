"""A faithful sentence must not carry an invented second half, nor a promise of its own."""

import re

from django.utils.translation import gettext as _

from receipts.checks.grounding.comparison import Comparison
from receipts.statements.clauses import Clause, words_of
from receipts.statements.lexicon import PROMISES
from receipts.statements.words import weight

_WAIVED = re.compile(
    r"\bfree\b(?! plan)|[$¥€£]0\b|(?<!\d)0 ?円|included|無料|無償|as many|何[人回個件度]でも"
)
_SECOND_STATEMENT = re.compile(r"and (?:also|can|has|is|will|includes|offers|provides|supports|comes)\b")


def addition(comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    clauses = [] if comparison.is_translated else comparison.claim.clauses
    for clause in clauses:
        if (clause is not clauses[0] and _is_unheard_of(clause, comparison)) or _promises(clause, comparison):
            return _("The sources say nothing like “%(words)s”.") % {"words": clause.text[:80]}
    return ""


def _is_unheard_of(clause: Clause, comparison: Comparison) -> bool:
    words = clause.words - {"support"}  # Nearly every source says that something is available.
    if any(comparison.presence.get(word, 1.0) > 0.5 for word in words):
        return False
    return sum(map(weight, words)) >= (1 if _SECOND_STATEMENT.match(clause.text) else 2)


def _promises(clause: Clause, comparison: Comparison) -> bool:
    """A refund, a guarantee, or that something is free or unlimited."""
    if any(comparison.presence.get(word, 1.0) < 1 for word in clause.words & words_of(PROMISES)):
        return True
    waived = set(clause.negation.denied[:1]) & {"price", "limit"}
    return bool(waived and clause.is_negative) and not any(
        _WAIVED.search(other.text.lower()) or (other.is_negative and waived & other.words)
        for sentence in comparison.closest
        for other in sentence.clauses
    )
