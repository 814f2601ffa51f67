"""Whether two questions ask the same thing in other words."""

import re

from provenance.text.characters import fold
from provenance.text.questions import read_question

_DECISIVE = re.compile(
    r"\d+(?:\.\d+)*|\bnot\b|n['’]t\b|\bcannot\b|\bnever\b|\bwithout\b|\bwhy\b|なぜ|(?:でき|され|し)ない"
)
_SUBJECT_WEIGHT = 0.4  # above this a term names a subject; below it, it is a general word


def overlap(first: str, second: str) -> float:
    """From 0 to 1: the smaller of the shares of each question that the other one holds."""
    return min(_compare(first, second)[0], _compare(second, first)[0])


def swaps_a_detail(first: str, second: str) -> bool:
    """Another plan, another number or a "not" makes another question, however much else is shared."""
    if _decisive_parts(first) != _decisive_parts(second):
        return True
    only_first, only_second = _compare(first, second)[1], _compare(second, first)[1]
    names = read_question(first).names | read_question(second).names
    return bool(only_first and only_second) or not names.isdisjoint(only_first | only_second)


def _compare(question: str, other: str) -> tuple[float, set[str]]:
    """The share of `question` that `other` holds, and the subject terms that it lacks."""
    read = read_question(question)
    found = read.found_in(other)
    held = sum(weight * found.get(term, 0) for term, weight in read.weights.items())
    lacking = {
        term for term, weight in read.weights.items() if weight > _SUBJECT_WEIGHT and not found.get(term)
    }
    return held / (sum(read.weights.values()) or 1), lacking


def _decisive_parts(question: str) -> set[str]:
    parts = _DECISIVE.findall(fold(question))
    return {part if part[0].isdigit() else "why" if part in ("why", "なぜ") else "not" for part in parts}
