"""The kinds of message, and the whole phrases that are known to be of each.

Looking a phrase up needs no search and no model, so it may be done without consent.
"""

import re
from enum import StrEnum
from functools import cache
from pathlib import Path

from provenance.text.characters import fold
from provenance.text.yes_and_no import bare, yes_or_no

EXAMPLES = Path(__file__).with_name("examples")
_LONGEST_PHRASE = 200  # characters
_FROWN = re.compile(r":'?-?[(/]")
_DRAWN_OUT = re.compile(r"(.)\1{2,}|(\?)+|ー+$")  # "heyyy", "what??", 「どうもー」
_CLAUSE = re.compile(r"[\w\s'’-]+\?*|[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff]")


class Intent(StrEnum):
    QUESTION = "question"  # also a request or a report: anything with a subject to search for
    WANTS_PERSON = "wants_person"
    ANGRY = "angry"
    NOT_HELPFUL = "not_helpful"
    UNCLEAR = "unclear"  # it may be a complaint, so a person is offered
    ASKS_IF_BOT = "asks_if_bot"
    GREETING = "greeting"
    THANKS = "thanks"
    FAREWELL = "farewell"
    ACKNOWLEDGEMENT = "acknowledgement"


TROUBLE = (Intent.ANGRY, Intent.NOT_HELPFUL, Intent.UNCLEAR)
SMALL_TALK = (Intent.ASKS_IF_BOT, Intent.GREETING, Intent.THANKS, Intent.FAREWELL, Intent.ACKNOWLEDGEMENT)


def known_intent(message: str) -> Intent | None:
    """The kind, if the message or every clause of it is a known phrase. It is never QUESTION."""
    if len(message) > _LONGEST_PHRASE:
        return None
    parts = clauses(message)
    if whole := _phrases().get(_key(message)):
        return whole
    if not parts or yes_or_no(message) is False:  # "???", or a no to nothing that we asked
        return Intent.UNCLEAR
    found = [
        _phrases().get(_key(each)) or (yes_or_no(each) and Intent.ACKNOWLEDGEMENT) or None for each in parts
    ]
    if None in found:
        return None
    gravest = (each for each in (Intent.WANTS_PERSON, *TROUBLE, Intent.ASKS_IF_BOT) if each in found)
    last = (each for each in reversed(found) if each != Intent.ACKNOWLEDGEMENT)
    return next(gravest, None) or next(last, Intent.ACKNOWLEDGEMENT)


def clauses(message: str) -> list[str]:
    """An emoji is a clause of its own, so that "thanks 🙄" is more than thanks."""
    return [each for each in _CLAUSE.findall(_FROWN.sub("😞", fold(message))) if each.strip()]


@cache
def examples(language: str) -> list[tuple[str, Intent, bool]]:
    """Each example, its kind, and whether it has a subject. The file lists them under `[kind]` headings."""
    found, heading = [], ""
    for line in (EXAMPLES / f"{language}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and not line.startswith("#"):
            kind, _, with_a_subject = heading.partition(",")
            found.append((line, Intent(kind), bool(with_a_subject) or kind == Intent.QUESTION))
    return found


@cache
def _phrases() -> dict[str, Intent]:
    """A phrase may lose its question mark. Small talk may not gain one: "fixed?" is not "fixed"."""
    phrases = {}
    for text, intent, has_subject in (*examples("en"), *examples("ja")):
        if not has_subject:
            key = _key(text)
            phrases[key] = intent
            phrases.setdefault(key.rstrip("?") + ("" if intent in SMALL_TALK or "?" in key else "?"), intent)
    return phrases


def _key(text: str) -> str:
    emoji = "".join(each for each in clauses(text) if not bare(each))
    return _DRAWN_OUT.sub(r"\1\2", bare(text)) + emoji
