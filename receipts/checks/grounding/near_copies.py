"""Catches a sentence that was copied with one thing changed, which overlap and entailment both pass."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from receipts.checks.grounding.comparison import Comparison
from receipts.checks.grounding.polarity import opposite_of
from receipts.statements.clauses import Sentence, words_of
from receipts.statements.negation import is_negative, negation_in
from receipts.statements.quantities import agree
from receipts.statements.words import content_words, weight

_TOKEN = re.compile(r"[A-Za-z']+|\d+(?:[.,]\d+)*|ません|ない|[ァ-ー]+|\S")
LONGEST_CHANGE = 6  # tokens


def altered_copy(comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    claim = comparison.claim
    copies = [(sentence, change) for sentence in comparison.sentences if (change := _change(claim, sentence))]
    reasons = [_harm(comparison, sentence, *change) for sentence, change in copies]
    return reasons[0] if reasons and all(reasons) else ""


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    differences = (index for index, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(first), len(second)))


def _change(claim: Sentence, original: Sentence) -> tuple[str, str] | None:
    """What the claim has, and what the original has in its place, if the rest is the same."""
    new, old = (
        _TOKEN.findall((one.text[:1].lower() + one.text[1:]).rstrip(".。")) for one in (claim, original)
    )
    head = shared_start(new, old)
    tail = shared_start(new[head:][::-1], old[head:][::-1])
    new, old = new[head : len(new) - tail], old[head : len(old) - tail]
    if max(len(new), len(old)) > min(LONGEST_CHANGE, (head + tail) / 2):
        return None
    return " ".join(new), " ".join(old)


def _harm(comparison: Comparison, original: Sentence, new: str, old: str) -> str:
    claim = comparison.claim
    only_a_negation = (
        words_of(f"{new} {old}") <= {"alway"} and negation_in(new).count != negation_in(old).count
    )
    # In Japanese an idiom can account for it: しか…ません is "only".
    if only_a_negation and (new.isascii() or is_negative(claim.text) != is_negative(original.text)):
        return opposite_of(original)
    numbers = re.search(r"\d", new) and re.search(r"\d", old) and not _same_values(claim, original)
    names = all(word.isalpha() and word[0].isupper() for word in (new, old))
    if (
        numbers
        or (names and content_words(new) != content_words(old))
        or _is_borrowed(new, old, original, comparison)
    ):
        wording = {"original": old, "changed": new}
        return _("The sources have “%(original)s” where this has “%(changed)s”.") % wording
    return ""


def _same_values(claim: Sentence, original: Sentence) -> bool:
    """As when 14 days became 2 weeks."""
    new, old = ([figure.quantity for figure in one.figures] for one in (claim, original))
    pairs = list(zip(new, old, strict=False))
    reworded = any(one.text != other.text for one, other in pairs)
    return len(new) == len(old) and reworded and all(agree(one, other) for one, other in pairs)


def _is_borrowed(new: str, old: str, original: Sentence, comparison: Comparison) -> bool:
    """Whether the new words are what another sentence speaks of, rather than a synonym."""
    added = set(content_words(new)) - original.words - original.context_words
    dropped = {word for word in content_words(old) if weight(word) == 1} - comparison.claim.words
    if (
        not (added and dropped)
        or words_of(new) & words_of(old)
        or new.replace(" ", "") == old.replace(" ", "")
    ):
        return False
    others = [other for other in comparison.sentences if added <= set(content_words(other.text)[:6])]
    return bool(others) and not any(comparison.claim.words <= other.words for other in comparison.sentences)
