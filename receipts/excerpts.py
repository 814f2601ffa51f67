"""Choosing the part of a text that goes on a receipt."""

import re
from itertools import chain

from provenance.text.sentences import sentence_spans
from receipts.answering import answering, is_code

MAX_EXCERPT = 700
# Ends at a line, a clause or a word if it can.
_PIECE = re.compile(r".{1,200}\Z|.{1,200}\n|.{1,200}[、,;]|.{1,200}\s|.{1,200}", re.S)
_FENCE_LINES = re.compile(r"\A.*\n|\n[ \t]*[`~]{3,}\Z")


def excerpt_for(question: str, text: str, limit: int = MAX_EXCERPT) -> str:
    """One unbroken piece of `text`, at most `MAX_EXCERPT` characters, around the sentences that answer."""
    if len(text) <= limit:
        return text
    excerpt = _around_answer(question, text, sentence_spans(text))
    if len(excerpt) > MAX_EXCERPT:  # one sentence or block of code that is too long by itself
        inside = (is_code(excerpt) and _FENCE_LINES.sub("", excerpt).strip()) or excerpt
        excerpt = _around_answer(question, inside, [piece.span() for piece in _PIECE.finditer(inside)])
    return excerpt


def _around_answer(question: str, text: str, spans: list[tuple[int, int]]) -> str:
    if not spans:
        return ""
    best, *others = chain(*answering(question, [text[start:end] for start, end in spans]))
    first = last = best
    # After what answers: the next sentence, then the opening, which sets the scope, then whatever fits.
    nearby = range(MAX_EXCERPT // 4)
    for place in (*others, best + 1, 0, *(best + n for n in nearby), *(best - n for n in nearby)):
        wider = min(first, place), max(last, place)
        if 0 <= place < len(spans) and spans[wider[1]][1] - spans[wider[0]][0] <= MAX_EXCERPT:
            first, last = wider
    return text[spans[first][0] : spans[last][1]].strip()
