"""Putting right a slip of the finger, with the corpus as the dictionary."""

import re
from collections.abc import Collection
from string import ascii_lowercase

from provenance.search.index import token
from provenance.search.postings import postings
from provenance.text.question_terms import commonness
from provenance.text.terms import terms

_MOST_SLIPS = 3  # more unknown words than this are a log or another language
_COULD_BE_A_SLIP = re.compile("[a-z]{4,20}")


def respelt(text: str, unknown: Collection[str]) -> str:
    """`unknown` are the words of `text` that no passage holds. A real word or a product's name stays."""
    slips = [
        word
        for word in unknown
        if _COULD_BE_A_SLIP.fullmatch(word) and not commonness(word) and _as_typed(word).search(text)
    ]
    if not slips or len(slips) > _MOST_SLIPS:
        return text
    guesses = {word: [(*each, _token_of(each[1])) for each in _one_slip_from(word)] for word in slips}
    _passages, holders = postings({at for each in guesses.values() for *_, at in each if at})
    for word, options in guesses.items():
        # Many strings that are no words share a word's stem, so those that are come first.
        known = [
            (commonness(guess) > 0, likelihood, len(holders[at]), commonness(guess), guess)
            for likelihood, guess, at in options
            if at and len(holders[at])
        ]
        if known:
            text = _as_typed(word).sub(max(known)[-1], text)
    return text


def _as_typed(word: str) -> re.Pattern[str]:
    """In lower case, or opening the text: a capital elsewhere marks a name."""
    return re.compile(rf"(?:(?<![\w./-]){word}|^{word.capitalize()})(?![\w/-])", re.A)


def _token_of(word: str) -> str:
    return next(map(token, terms(word)), "")


def _one_slip_from(word: str) -> list[tuple[int, str]]:
    """Each guess, after how likely its kind of slip is. A new first letter makes another word too easily."""
    cuts = [(word[:place], word[place:]) for place in range(1, len(word) + 1)]
    swapped = {
        left + right[1] + right[0] + right[2:] for left, right in [("", word), *cuts] if len(right) > 1
    }
    dropped = {left + right[1:] for left, right in cuts}
    added = {left + letter + right for left, right in cuts for letter in ascii_lowercase}
    changed = {left + letter + right[1:] for left, right in cuts for letter in ascii_lowercase}
    kinds = [changed if len(word) > 5 else set(), dropped, added, swapped]
    return [(likelihood, guess) for likelihood, guesses in enumerate(kinds) for guess in guesses]
