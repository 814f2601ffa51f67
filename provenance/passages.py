"""Cutting a section into passages: between blocks, or else between items or sentences."""

import re
from collections.abc import Iterator

from provenance.text.sentences import FENCED_CODE, sentence_spans

PASSAGE_CHARACTERS = 1000
_BLOCK_BORDER = re.compile(r"\n\n+(?=\S)")  # what is indented belongs to the list above it
_ITEM_BORDER = re.compile(r"\n(?=- |\d+\. )")

Span = tuple[int, int]


def passage_spans(text: str) -> list[Span]:
    """`text` is the readable body of one section."""
    if len(text) <= PASSAGE_CHARACTERS:
        return [(0, len(text))] if text else []
    passages: list[Span] = []
    for start, end in _pieces(text):
        if passages and end - passages[-1][0] <= PASSAGE_CHARACTERS:
            start = passages.pop()[0]
        passages.append((start, end))
    return passages


def last_heading(heading: str) -> str:
    """`Limits`, for a passage whose heading is `Groups > Limits`."""
    return heading.rpartition(" > ")[2]


def block_spans(text: str) -> list[Span]:
    """Each paragraph, table, piece of code and whole list."""
    return _split(text, _BLOCK_BORDER)


def _split(text: str, border: re.Pattern[str]) -> list[Span]:
    if "```" in text or "~~~" in text:
        text = FENCED_CODE.sub(lambda code: code[0].replace("\n", " "), text)
    edges = [0, *(edge for gap in border.finditer(text) for edge in gap.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _pieces(text: str) -> Iterator[Span]:
    for start, end in block_spans(text):
        if end - start <= PASSAGE_CHARACTERS or text[start] == "|":
            yield start, end
            continue
        for first, last in _split(text[start:end], _ITEM_BORDER):
            item = text[start + first : start + last]
            spans = sentence_spans(item) if len(item) > PASSAGE_CHARACTERS else [(0, len(item))]
            yield from ((start + first + opens, start + first + closes) for opens, closes in spans)
