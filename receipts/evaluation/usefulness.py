"""Whether an answer holds what a label says it should.

Nothing here comes from search. A measure that shared its stemmer, synonyms or stop words would move
whenever they did, and would forgive exactly the mistakes that they make.
"""

import re
import unicodedata
from collections.abc import Sequence

MAX_USEFUL_CHARACTERS = 2_000

_ADDRESS = re.compile(r"https?://\S+")
_MARKUP = re.compile(r"[`*\\]")
_JAPANESE_WORD = re.compile(r"[一-鿿々]+|[ァ-ヺー]{2,}")
_SPACED_WORD = re.compile(r"[^\W_\u3000-\u9fff]{2,}")
_FUNCTION_WORDS = frozenset(
    """
    about after again all also am an and any are aren as at be because been before being between both but by
    can cannot could did didn do does doesn don down during each either for from had has have he her here him
    his how however if in into is isn it its just ll may me might more most must my no nor not of off on once
    only or other our out over re same shall she should so some such than that the their them then there these
    they this those through to too under until up us ve very was we were what when where whether which while
    who whom why will with within without would yes you your
    """.split()  # noqa: SIM905
)


def holds_answer(text: str, answers: Sequence[str], reference: str) -> bool:
    """One of `answers`. Where there are none, half of the reference answer's content words."""
    if answers:
        return any(_holds_string(_plain(text), _plain(answer)) for answer in answers)
    return reference_share(text, reference) >= 0.5


def reference_share(text: str, reference: str) -> float:
    """Words count once each, and only as they are spelt. The pieces of a link's address are no words."""
    text, reference = _plain(text), _plain(_ADDRESS.sub(" ", reference)) or _plain(reference)
    spaced = set(_SPACED_WORD.findall(reference)) - _FUNCTION_WORDS
    japanese = set(_JAPANESE_WORD.findall(reference))
    held = len(spaced.intersection(_SPACED_WORD.findall(text))) + sum(word in text for word in japanese)
    return held / len(spaced | japanese) if spaced or japanese else float(_holds_string(text, reference))


def _holds_string(text: str, gold: str) -> bool:
    """Not inside a longer number or word: 2000 does not hold 200, though 200MB does."""
    return bool(gold and re.search(f"(?<!{_like(gold[0])}){re.escape(gold)}(?!{_like(gold[-1])})", text))


def _like(character: str) -> str:
    return "[0-9]" if character.isdigit() else "[a-z]" if "a" <= character <= "z" else "\0"


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", unicodedata.normalize("NFKC", text)).casefold().split())
