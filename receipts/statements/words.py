"""The words of a text that carry its meaning: search's terms, with synonyms joined and figures left out."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from provenance.text.terms import terms
from receipts.statements import lexicon

_KANJI = re.compile(r"[\u3400-\u9fff々]")
_PHRASE = re.compile(  # The look ahead, at the letters that they start with, is for speed.
    "(?=[lstua$¥€£円ま有])(?:{})".format(
        "|".join(f"(?P<{word}>{form})" for word, form in lexicon.PHRASES.items())
    )
)


@cache
def _meanings() -> dict[str, str]:
    """From a term to the one that stands for it; to nothing, if it says nothing."""
    rows = [[found[0] for found in map(terms, row) if len(found) == 1] for row in lexicon.SYNONYMS]
    return {term: row[0] for row in rows for term in row} | dict.fromkeys(terms(lexicon.FILLERS), "")


@cache
def _general() -> frozenset[str]:
    return frozenset(content_words(lexicon.GENERAL_WORDS))


def content_words(text: str) -> list[str]:
    """In order and with repeats."""
    meanings = _meanings()
    found = terms(_PHRASE.sub(lambda match: f" {match.lastgroup} ", text.lower().replace("プラン", " ")))
    return [word for term in found if (word := meanings.get(term, term)) and not word[0].isdigit()]


@lru_cache(maxsize=4096)
def spellings(word: str) -> tuple[str, ...]:
    """Letters of which one set is in any text that has the word. Looking for them is much quicker."""
    forms = [word, *(term for term, meaning in _meanings().items() if meaning == word)]
    starts = (form[:1] if _KANJI.match(form) else form[: max(3, len(form) - 1)] for form in forms)
    return (*dict.fromkeys(starts), *{"price": "$¥€£円", "timeout": ["time"], "expir": ["期"]}.get(word, ""))


def weight(word: str) -> float:
    """A word that fits any subject is the first to be reworded, and says least."""
    return 0.35 if word in _general() else 1.0


def substance(words: Iterable[str]) -> float:
    """About how many telling words these are."""
    return sum(0.25 if word in _general() or word in _meanings() else 1.0 for word in words)


def is_everyday(word: str) -> bool:
    """Whether it is ordinary vocabulary, and so no name even when it has a capital."""
    return all(substance([each]) < 1 for each in content_words(word))


def presence(word: str, words: frozenset[str], text: str) -> float:
    """From 0 to 1. Kanji carry meaning one by one, so 降雨 is half present where 雨 is."""
    if word in words:
        return 1.0
    if kanji := _KANJI.findall(word):
        return 0.7 * sum(each in text for each in kanji) / len(kanji)
    return 0.7 if len(word) > 4 and word[:5] in text else 0.0
