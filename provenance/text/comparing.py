"""Questions and sentences that compare two things."""

import re

from provenance.text.characters import fold
from provenance.text.questions import read_question

_COVERED = 0.7
_LONGEST_QUESTION = 200
_SIDE = r"([^,.?!。、]{1,60}?)"
_COMPARISONS = [
    re.compile(
        rf"\b(?:(?:differences?|choose) between|compare) {_SIDE} (?:and|with|to) {_SIDE} ?(?:[,.?!]|$)"
    ),
    re.compile(rf"(?:^|[,.?!] )(?:.*\buse )?{_SIDE} (?:vs\.?|versus|differ from) {_SIDE} ?(?:[,.?!]|$)"),
    re.compile(rf"{_SIDE}と{_SIDE}と?(?:の|は|って|を)(?:どう|何が|どのように)?(?:違|使い分|比較|差)"),
]
_COMPARING = re.compile(
    r"\b(?:differences?|differs?|unlike|whereas|while|compared|comparison|vs|versus|than|but)\b"
    r"|違|異な|一方|対して|比べ|比較|より"
)


def sides_of(question: str) -> tuple[str, ...]:
    """The two things that it asks to compare, if it does."""
    folded = fold(question)[:_LONGEST_QUESTION]
    found = next(filter(None, (pattern.search(folded) for pattern in _COMPARISONS)), None)
    return found.groups() if found and all(read_question(side).words for side in found.groups()) else ()


def is_comparing(sentence: str) -> bool:
    return bool(_COMPARING.search(fold(sentence)))


def names(text: str, side: str) -> bool:
    return read_question(side).share_in(text) >= _COVERED


def is_page_on(side: str, title: str, url: str) -> bool:
    """A translated page often keeps its English name at the end of its address."""
    return names(f"{title} {url.partition('#')[0].rstrip('/').rpartition('/')[2]}", side)
