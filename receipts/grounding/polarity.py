"""Checks that a claim affirms what its evidence affirms, denies what it denies, and for the same scope."""

import re

from django.utils.translation import gettext as _

from receipts.grounding.comparison import Comparison
from receipts.grounding.reading import scope
from receipts.grounding.reading.lexicon import OPPOSITES
from receipts.grounding.reading.quantities import quantities
from receipts.grounding.reading.statements import Clause, Sentence
from receipts.grounding.reading.words import content_words, meaning

_OPPOSITES = [
    ({meaning(word) for word in row[: row.index("/")]}, {meaning(word) for word in row[row.index("/") + 1 :]})
    for row in OPPOSITES
]
_NEGATING_PREFIXES = ("un", "in", "non", "dis", "im", "de")
ALIGNED = 0.6  # The share of a clause's words that another needs to be about the same thing.


def reversal(comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    claim = comparison.claim
    if _with_for_without(claim, comparison.closest[0]):
        return _("The sources say the opposite.")
    for clause in claim.clauses:
        counterparts = _counterparts(clause, claim, comparison.sentences)
        if not counterparts:
            continue
        if all(_elsewhere(clause, other) for other, _sentence in counterparts):
            return _("The sources say this of another plan, platform or audience.")
        counterparts = [pair for pair in counterparts if not scope.differ(clause.scope, pair[0].scope)]
        if counterparts and all(
            _reverses(clause, claim, other, sentence) for other, sentence in counterparts
        ):
            return _("The sources say the opposite.")
    return ""


def _elsewhere(clause: Clause, other: Clause) -> bool:
    # Figures have had their own check, and "only on Pro" does mean "not on Free".
    excluded = (
        clause.is_negative
        and not other.is_negative
        and re.search(r"\bonly\b|のみ|限定|だけ|しか", other.text)
    )
    return scope.differ(clause.scope, other.scope) and not excluded and not quantities(clause.text)


def denies(negative: Clause, other: Clause) -> bool:
    """Whether what the negative clause denies is what the other one speaks of."""
    denied = negative.negation.denied
    if not denied:
        return False
    shared = sum(word in other.words for word in denied) / len(denied)
    return denied[0] in other.words or shared >= ALIGNED


def has_opposite_word(first: frozenset[str], second: frozenset[str]) -> bool:
    only_first, only_second = first - second, second - first
    for ones, others in ((only_first, only_second), (only_second, only_first)):
        if any(left & ones and right & others for left, right in _OPPOSITES):
            return True
        if any(prefix + word in others for word in ones if len(word) > 3 for prefix in _NEGATING_PREFIXES):
            return True
    return False


def _counterparts(
    clause: Clause, claim: Sentence, sentences: list[Sentence]
) -> list[tuple[Clause, Sentence]]:
    """The clauses of the evidence that come closest to this one; several when they tie."""
    ranked = [
        (_closeness(clause, claim, other, sentence), other, sentence)
        for sentence in sentences
        if sentence.words & clause.words
        for other in sentence.clauses
        if len(clause.words & (other.words | _scope_words(other)))
        >= ALIGNED * len(clause.words - _scope_words(clause))
        and clause.words & other.words
    ]
    best = max((closeness for closeness, *_rest in ranked), default=0)
    return [(other, sentence) for closeness, other, sentence in ranked if closeness >= best - 0.01]


def _scope_words(clause: Clause) -> set[str]:
    return {meaning(name) for _facet, name in clause.scope}


def _closeness(clause: Clause, claim: Sentence, other: Clause, sentence: Sentence) -> float:
    own = len((clause.words - _scope_words(clause)) & other.words) / len(clause.words)
    around = len(claim.words & sentence.words) / len(claim.words | sentence.words)
    return (
        own
        + 0.5 * around
        - 0.02 * len(other.words - clause.words)
        - 0.25 * scope.differ(clause.scope, other.scope)
    )


def _reverses(clause: Clause, claim: Sentence, other: Clause, sentence: Sentence) -> bool:
    shared = len(clause.words & other.words)
    if has_opposite_word(clause.words, other.words) and has_opposite_word(claim.words, sentence.words):
        near = shared >= 0.6 * max(len(clause.words), len(other.words))
        return near and clause.is_negative == other.is_negative
    if clause.is_negative == other.is_negative:
        return False
    negative, affirmative = (clause, other) if clause.is_negative else (other, clause)
    if _negative_clauses(claim) and _negative_clauses(claim) == _negative_clauses(sentence):
        # Equally many denials, cut into clauses differently: only a near copy shows one to have moved.
        return clause.words == other.words and len(clause.words) > 1
    if abs(_negative_clauses(claim) - _negative_clauses(sentence)) == 2 and clause.words != other.words:
        return False  # "It does not work without a key" is "it needs a key".
    return denies(negative, affirmative)


def _with_for_without(claim: Sentence, sentence: Sentence) -> bool:
    """ "With" opens no clause of its own, so it has no counterpart to be compared with."""
    having, lacking = (
        {
            word
            for phrase in re.findall(rf"\b{opening} (\S+ ?\S*)", one.text.lower())
            for word in content_words(phrase)[:1]
        }
        for opening, one in (("with", claim), ("without", sentence))
    )
    return bool(having & lacking) and _negative_clauses(sentence) - _negative_clauses(claim) == 1


def _negative_clauses(sentence: Sentence) -> int:
    return sum(clause.is_negative for clause in sentence.clauses)
