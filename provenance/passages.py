"""Cutting a section into passages: at paragraph or sentence borders, with tables and code whole."""

import re
from collections.abc import Iterator

from provenance.text.sentences import FENCED_CODE, sentence_spans

PASSAGE_CHARACTERS = 1000
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")


def cut(text: str) -> list[str]:
    """Each passage is an exact substring of `text`, the readable body of one section."""
    if len(text) <= PASSAGE_CHARACTERS:
        return [text] if text else []
    passages: list[tuple[int, int]] = []
    for start, end in _pieces(text):
        if passages and end - passages[-1][0] <= PASSAGE_CHARACTERS:
            start = passages.pop()[0]
        passages.append((start, end))
    return [text[start:end] for start, end in passages]


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    for code in FENCED_CODE.finditer(text):
        yield from _prose_pieces(text, position, code.start())
        yield code.span()
        position = code.end()
    yield from _prose_pieces(text, position, len(text))


def _prose_pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for paragraph in _PARAGRAPH.finditer(text, start, end):
        if len(paragraph[0]) <= PASSAGE_CHARACTERS or paragraph[0].startswith("|"):
            yield paragraph.span()
        else:
            for first, last in sentence_spans(paragraph[0]):
                yield paragraph.start() + first, paragraph.start() + last
