"""What the English and Japanese readers both return."""

from typing import NamedTuple


class Word(NamedTuple):
    written: str
    term: str
    synonyms: tuple[str, ...] = ()  # terms that stand for the Japanese dictionary's groups of like words


class Action(NamedTuple):
    verb: Word
    thing: frozenset[str]  # the terms of its object
