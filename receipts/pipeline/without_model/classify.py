"""The kind of a message, by its meaning. Only for text that has consent.

Doubt about a question makes it one, since a search ends in an answer, in suggestions or with a person.
Any other doubt is `UNCLEAR`, which offers a person.
"""

import re
from collections.abc import Callable, Iterable

import numpy as np

from provenance.search.encoders import Unavailable, encoder_for
from provenance.text.courtesy import without_salutation
from provenance.text.sentences import sentences
from receipts.pipeline.intent import SMALL_TALK, TROUBLE, Intent, clauses, known_intent
from receipts.pipeline.without_model.regression import KINDS, chances

_LONGEST_REMARK = 200  # bytes. A longer message has a subject.
_SAYS_ANYTHING = re.compile(r"[^\W\d]|\d{3}")  # a letter, or what may be an error's number
_MAY_BE_A_QUESTION = 0.15
_LIKELY = 0.45
_PROBABLE = 0.75
_SURE = 0.95


def classify(message: str, mask: Callable[[str], str]) -> Intent:
    rest = without_salutation(message)
    intent = _kind_of(rest, mask)
    # In 「ご担当者様、お願いします」 the salutation is the request, and the rest is a bare "please".
    return _kind_of(message, mask) if intent == Intent.ACKNOWLEDGEMENT and rest != message else intent


def _kind_of(message: str, mask: Callable[[str], str]) -> Intent:
    if known := known_intent(message):
        return known
    if not _SAYS_ANYTHING.search(message):
        return Intent.UNCLEAR
    masked = mask(message)
    parts = sentences(masked)
    # A request for a person, or a question, may only open or close a longer message.
    whole, *ends = _chances([masked, *([parts[0], parts[-1]] if len(parts) > 1 else [])])

    def is_a(kind: Intent, chance: float) -> bool:
        return _share(whole, [kind]) >= chance or any(_share(each, [kind]) >= _PROBABLE for each in ends)

    # Declining a person, or asking whether this is one, takes much the same words as asking for one.
    if is_a(Intent.WANTS_PERSON, max(_LIKELY, 2 * _share(whole, SMALL_TALK))):
        return Intent.WANTS_PERSON
    # What was masked, such as an error's long number, may be the subject.
    has_a_subject = masked != message or len(masked.encode(errors="replace")) > _LONGEST_REMARK
    if has_a_subject or is_a(Intent.QUESTION, _MAY_BE_A_QUESTION):
        return Intent.QUESTION
    if _share(whole, SMALL_TALK) >= _SURE and _holds_only_small_talk(masked):
        return _likeliest(whole, SMALL_TALK)
    if _share(whole, [Intent.ASKS_IF_BOT]) >= _PROBABLE:  # its reply offers a person
        return Intent.ASKS_IF_BOT
    return _likeliest(whole, TROUBLE) if _share(whole, TROUBLE) >= _PROBABLE else Intent.UNCLEAR


def _holds_only_small_talk(text: str) -> bool:
    """Warm thanks must not drown out "but it is still broken"."""
    others = [each.strip() for each in clauses(text) if known_intent(each) not in SMALL_TALK]
    if not all(map(_SAYS_ANYTHING.search, others)):  # the models cannot tell an unknown emoji's mood
        return False
    return not others or all(_share(row, SMALL_TALK) >= _LIKELY for row in _chances(others))


def _chances(texts: list[str]) -> np.ndarray:
    try:
        return chances(texts, encoder_for(texts[0]))
    except Unavailable:
        return chances(texts, None)


def _share(row: np.ndarray, kinds: Iterable[Intent]) -> float:
    return sum(row[KINDS.index(kind)] for kind in kinds)


def _likeliest(row: np.ndarray, kinds: Iterable[Intent]) -> Intent:
    return max(kinds, key=lambda kind: row[KINDS.index(kind)])
