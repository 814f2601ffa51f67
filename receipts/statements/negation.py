"""Finds what a clause denies."""

import re
from dataclasses import dataclass
from functools import lru_cache

from receipts.statements import lexicon
from receipts.statements.words import content_words

_ENGLISH = re.compile(
    r"\b(?:not|cannot|never|no|none|neither|nor|nothing|nobody|without|unable|lacks?)\b|n't\b"
)
_JAPANESE = re.compile(
    r"ません|[な無](?:い|かっ|く|けれ)|(?<![とみこ])[な無]し(?![てた])"
    r"|(?<=[かがさたなばまらわれせきえけめ])ず|ない"
)
_EITHER = re.compile(f"{_ENGLISH.pattern}|{_JAPANESE.pattern}")
# Negative in form only.
_IDIOMS = re.compile(
    r"\bnot (?:only|just)\b|\b(?:whether )?or not\b|\bno (?:matter|doubt)\b|\bno\. ?(?=\d)|\bno-|-no\b"
    r"|\b(?:do not|don't) (?:hesitate|forget)\b"
    r"|\b(?:no|not) (?=(?:more|less|fewer|later|earlier|longer|larger) than)"
    r"|な(?:ければ|くては|いと)(?:な[らり]|いけ)(?:ない|ません|ず)|かもしれ(?:ない|ません)|だけで"
    r"(?:は)?なく|のみならず"
    r"|[少危]な[いくか]|(?<![含済進読望])まず|わずか|[問思]わず|(?:かか|関|拘)わ?らず|絶えず"
    r"|間違いな[いく]|まもなく"
    r"|すみません|申し訳(?:ありません|ございません)|(?:他|ほか)ならない|欠かせ(?:ない|ません)|に過ぎ"
    r"(?:ない|ません)"
)
_ONLY = re.compile(r"しか(?!し)([^、。]{0,20}?)(?:ません|ない)")
_REWRITES = [*lexicon.NEGATIVE_WORDS.values(), *lexicon.NEGATIVE_WORDS_JA.values()]
_NEGATIVE_WORD = re.compile(
    r"\b(?=[defiopnstu])(?:({}))|(?=[^\0-~])(?:({}))".format(
        *(")|(".join(words) for words in (lexicon.NEGATIVE_WORDS, lexicon.NEGATIVE_WORDS_JA))
    )
)


@dataclass(frozen=True)
class Negation:
    count: int = 0
    denied: tuple[str, ...] = ()  # The words that it governs, nearest first.


@lru_cache(maxsize=1024)
def spelled_out(text: str) -> str:
    """Lower case, with every real negation visible and every false one gone."""
    text = text.lower()
    if not text.isascii() or "no" in text or "n't" in text:
        text = _ONLY.sub(r"\1", _IDIOMS.sub(" ", text))
    return _NEGATIVE_WORD.sub(lambda match: _REWRITES[(match.lastindex or 1) - 1], text)


def has_negation(text: str) -> bool:
    return bool((_ENGLISH if text.isascii() else _EITHER).search(spelled_out(text)))


def is_negative(text: str) -> bool:
    return negation_in(spelled_out(text)).count % 2 == 1


def negation_in(clause: str) -> Negation:
    """Takes spelled-out text. English denies what follows, and Japanese what went before."""
    if found := [] if clause.isascii() else list(_JAPANESE.finditer(clause)):
        return Negation(len(found), tuple(reversed(content_words(clause[: found[-1].start()]))))
    if found := list(_ENGLISH.finditer(clause)):
        denied = content_words(clause[found[0].end() :]) or content_words(clause)[::-1]
        return Negation(sum(match[0] != "nor" for match in found) or 1, tuple(denied))
    return Negation()
