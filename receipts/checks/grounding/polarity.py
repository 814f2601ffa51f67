"""Checks that a claim affirms what its evidence affirms, denies what it denies, and for the same scope."""

import re

from django.utils.translation import gettext as _

from receipts.checks.grounding.comparison import Comparison
from receipts.statements import qualifiers
from receipts.statements.clauses import Clause, Sentence, words_of
from receipts.statements.lexicon import OPPOSITES
from receipts.statements.quantities import quantities
from receipts.statements.words import content_words, weight

_NEGATING_PREFIXES = ("a", "un", "in", "non", "dis", "im", "de")
_NEGATED_KANJI = re.compile(r"[未非](?![満来常])[\u3400-\u9fff]{2}")
_ONLY = re.compile(r"(?i)\bonly\b|のみ|限定|だけ|しか(?!し)")
_EVERYONE = re.compile(
    r"(?i)\b(?:anyone|anybody|everyone|everybody|(?:all|any|every) (?:member|user|plan)s?)\b|誰でも|全員"
)
# The claim's word, the source's, and how many more denials the source has if nothing else changed.
_REVERSED_PREPOSITIONS = [
    ("with", "without", 1),
    ("before|until", "after|since", 0),
    ("after|since", "before|until", 0),
]
_CONDITIONAL = re.compile(r"(?i)\b(?:if|when|whether)\b")
_UNTIL = re.compile(r"\b(?:not|cannot|n't)\b.*\b(?:until|unless)\b")
SAME = 0.8
ALIGNED = 0.6  # The share of a clause's words that another needs to be about the same thing.


def reversal(comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    claim = comparison.claim
    if _preposition_reversed(claim, comparison.closest[0]) or _widened(claim, comparison.closest[0]):
        return opposite_of(comparison.closest[0])
    for clause in claim.clauses:
        counterparts = _counterparts(clause, claim, comparison.sentences)
        if not counterparts:
            continue
        elsewhere = all(_elsewhere(clause, other) for other, _sentence in counterparts)
        if elsewhere and not _is_denied_in_scope(clause, comparison.sentences):
            return _("The sources say this of another plan, platform or audience.")
        counterparts = [pair for pair in counterparts if not qualifiers.differ(clause.scope, pair[0].scope)]
        if counterparts and all(
            _reverses(clause, claim, other, sentence) for other, sentence in counterparts
        ):
            return opposite_of(counterparts[0][1])
    return ""


def opposite_of(original: Sentence) -> str:
    return _("The sources say the opposite: “%(words)s”") % {"words": original.text[:200]}


def _elsewhere(clause: Clause, other: Clause) -> bool:
    # Figures have had their own check, and "only on Pro" does mean "not on Free".
    excluded = clause.is_negative and not other.is_negative and _ONLY.search(other.text)
    return qualifiers.differ(clause.scope, other.scope) and not excluded and not quantities(clause.text)


def _is_denied_in_scope(clause: Clause, sentences: list[Sentence]) -> bool:
    """As by "viewers cannot edit them", though "editors can edit pages" shares more words."""
    return clause.is_negative and any(
        other.is_negative and denies(other, clause) and not qualifiers.differ(clause.scope, other.scope)
        for sentence in sentences
        for other in sentence.clauses
    )


def denies(negative: Clause, other: Clause) -> bool:
    """Whether what the negative clause denies is what the other one speaks of."""
    denied = negative.negation.denied
    if not denied:
        return False
    shared = sum(word in other.words for word in denied) / len(denied)
    return denied[0] in other.words or (shared >= ALIGNED and weight(denied[0]) < 1)


def has_opposite_word(first: frozenset[str], second: frozenset[str]) -> bool:
    only_first, only_second = first - second, second - first
    for ones, others in ((only_first, only_second), (only_second, only_first)):
        if any(words_of(left) & ones and words_of(right) & others for left, right in OPPOSITES):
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
    return {word for _facet, name in clause.scope for word in words_of(name)}


def _closeness(clause: Clause, claim: Sentence, other: Clause, sentence: Sentence) -> float:
    own = len((clause.words - _scope_words(clause)) & other.words) / len(clause.words)
    around = len(claim.words & sentence.words) / len(claim.words | sentence.words)
    return (
        own
        + 0.5 * around
        - 0.02 * len(other.words - clause.words)
        - 0.25 * qualifiers.differ(clause.scope, other.scope)
    )


def _reverses(clause: Clause, claim: Sentence, other: Clause, sentence: Sentence) -> bool:
    shared = len(clause.words & other.words)
    if has_opposite_word(clause.words, other.words) and has_opposite_word(claim.words, sentence.words):
        near = shared >= max(len(clause.words), 0.6 * len(other.words)) / 2
        return near and clause.is_negative == other.is_negative
    if clause.is_negative == other.is_negative:
        return _prefix_dropped(other, claim) or _prefix_dropped(clause, sentence)
    # A condition is often reworded from its other side: "not until it is done" is "after it is done".
    is_conditional = any(map(_CONDITIONAL.search, (clause.text, other.text)))
    if (is_conditional or any(map(_UNTIL.search, (claim.lower, sentence.lower)))) and (
        len(claim.words & sentence.words) < SAME * len(claim.words | sentence.words)
    ):
        return False
    negative, affirmative = (clause, other) if clause.is_negative else (other, clause)
    if any(
        one.is_negative and denies(one, negative)
        for one in (sentence if negative is clause else claim).clauses
    ):
        # Both deny it, cut into clauses differently: only an equal clause shows that the denial moved.
        return clause.words == other.words and len(clause.words) > 1
    if abs(_negative_clauses(claim) - _negative_clauses(sentence)) == 2 and clause.words != other.words:
        return False  # "It does not work without a key" is "it needs a key".
    return denies(negative, affirmative)


def _prefix_dropped(clause: Clause, other: Sentence) -> bool:
    """未開封 and 開封済み."""
    return not _negative_clauses(other) and any(
        word[1:] in other.text and word not in other.text for word in _NEGATED_KANJI.findall(clause.text)
    )


def _preposition_reversed(claim: Sentence, sentence: Sentence) -> bool:
    """These words carry no subject, so comparing clauses does not see them."""
    fewer_denials = _negative_clauses(sentence) - _negative_clauses(claim)
    return any(
        _following(ours, claim) & (_following(theirs, sentence) - _following(ours, sentence))
        for ours, theirs, difference in _REVERSED_PREPOSITIONS
        if difference == fewer_denials
    )


def _following(preposition: str, sentence: Sentence) -> set[str]:
    phrases = re.findall(rf"\b(?:{preposition}) (\S+ ?\S*)", sentence.text.lower())
    return {word for phrase in phrases for word in content_words(phrase)[:1]}


def _widened(claim: Sentence, sentence: Sentence) -> bool:
    """The source says "only admins", and the claim "anyone"."""
    alike = len(claim.words & sentence.words) >= ALIGNED * len(claim.words)
    restricted = _ONLY.search(sentence.text) and not _EVERYONE.search(sentence.text)
    return bool(alike and restricted and _EVERYONE.search(claim.text)) and not (
        _ONLY.search(claim.text) or _negative_clauses(claim)
    )


def _negative_clauses(sentence: Sentence) -> int:
    return sum(clause.is_negative for clause in sentence.clauses)
