"""Other names for what a question says: the team's synonyms, and abbreviations that the pages define."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations

from django.db import transaction

from provenance.kinds import Audience, Kind, visible_kinds
from provenance.models import OtherName, Passage, Synonyms
from provenance.runtime.sql import rows
from provenance.text.abbreviations import abbreviations
from provenance.text.characters import fold, language_of
from provenance.text.japanese import LETTERS
from provenance.text.question_terms import commonness
from provenance.text.terms import terms

_LETTER = rf"[^\W{LETTERS}]"
_PIECE = re.compile(rf"{_LETTER}+|[{LETTERS}]")  # a word, or one character of Japanese
_SEPARATOR = re.compile(r"[\n\r\t,;=、，；＝]")
_INITIALS = re.compile("[a-z]{2,3}")
_EVERYDAY = 5.3  # see `commonness`
_PUBLIC = visible_kinds(Audience.CUSTOMER)
_OTHER_NAMES = """
    SELECT DISTINCT this.name, this.other FROM provenance_othername this
    LEFT JOIN provenance_passage passage ON passage.id = this.passage_id
    LEFT JOIN provenance_source source ON source.id = passage.source_id
    WHERE this.opening IN %s AND (this.passage_id IS NULL OR source.kind IN %s)"""


def other_names(question: str, kinds: Collection[Kind] = _PUBLIC) -> dict[str, list[str]]:
    """By each word or phrase as the question has it, its equivalents. Only pages of `kinds` define any."""
    pieces = set(_PIECE.findall(fold(question)))
    known = rows(_OTHER_NAMES, pieces | {piece.removesuffix("s") for piece in pieces}, kinds)
    found: dict[str, dict[str, str]] = {}
    for name, other in sorted(known):
        if written := _as_written(name, question):
            found.setdefault(written, {}).setdefault(fold(other), other)
    return {written: list(others.values()) for written, others in found.items()}


def names_in(typed: str) -> list[str]:
    names = (" ".join(each.split()) for each in _SEPARATOR.split(typed))
    return list({fold(name): name for name in names if _PIECE.search(fold(name))}.values())


@transaction.atomic
def save_synonyms(group: Synonyms) -> None:
    names = names_in(group.names)
    group.names = "\n".join(names)
    group.save()
    OtherName.objects.filter(synonyms=group).delete()
    OtherName.objects.bulk_create(_each_way(names, synonyms_id=group.pk))


def add_abbreviations(passages: Sequence[Passage]) -> None:
    """Stores those that the passages define. They are deleted with their passage."""
    OtherName.objects.bulk_create(
        row
        for each in passages
        for pair in {*abbreviations(each.heading), *abbreviations(each.text)}
        for row in _each_way(pair, passage_id=each.pk)
    )


def _each_way(names: Iterable[str], **origin: int) -> list[OtherName]:
    return [
        OtherName(opening=_PIECE.findall(fold(name))[0], name=name, other=other, **origin)
        for name, other in permutations(names, 2)
    ]


def _as_written(name: str, question: str) -> str:
    """The name as the question spells it, or nothing. 京都 is not in 東京都, and "IT" is not "it"."""
    if language_of(name) == "ja" and not set(terms(name)) <= set(terms(question)):
        return ""
    name, plain = (unicodedata.normalize("NFKC", each) for each in (name, question))
    body = r"[\s-]*".join(map(re.escape, re.split(r"[\s-]+", name)))
    pattern = body if language_of(name) == "ja" else rf"(?<!{_LETTER}){body}s?(?!{_LETTER})"
    needs_capitals = name.isupper() and commonness(name.lower()) >= _EVERYDAY
    if not (found := re.search(pattern, plain, 0 if needs_capitals else re.IGNORECASE)):
        return ""
    # Full-width letters keep their places. Half-width kana do not, and come back in their usual width.
    written = question[found.start() : found.end()]
    return written if fold(written) == fold(found[0]) else found[0]


def spelt_out(unknown: Iterable[str], texts: Sequence[str]) -> dict[str, list[str]]:
    """For initials that no page defines, such as UK, the capitalised name in `texts` that has them."""
    found = {}
    for word in (each for each in unknown if _INITIALS.fullmatch(each)):
        name = re.compile(r"\b" + "(?: of)? ".join(f"{letter}[a-z]+" for letter in word.upper()))
        if len(names := {each for text in texts for each in name.findall(text)}) == 1:
            found[word] = list(names)
    return found
