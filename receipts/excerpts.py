"""Choosing the part of a long text that goes on a receipt."""

import re

from provenance.passages import passage_spans
from provenance.search.windows import WHOLE_PROCEDURE, window
from provenance.text.question_terms import read_question

MAX_EXCERPT = WHOLE_PROCEDURE
# Ends at a line, a clause or a word if it can.
_PIECE = re.compile(r".{1,900}\Z|.{1,900}\n|.{1,900}[、,;]|.{1,900}\s|.{1,900}", re.S)
_FENCE_LINES = re.compile(r"\A[`~]{3,}.*\n|\n[ \t]*[`~]{3,}\Z")


def excerpt_for(question: str, text: str, most: int = MAX_EXCERPT) -> str:
    """One unbroken piece of `text`, at most `most` characters, around the passage that answers."""
    if len(text) <= most:
        return text
    share_in, spans = read_question(question).share_in, passage_spans(text)
    best = max(spans, key=lambda span: share_in(text[span[0] : span[1]]), default=(0, 0))
    start, end = window(text, best, (0, len(text)))
    if end - start > most:  # steps, say: as many as fit, and from the first if that is possible
        earlier = (first for first, _ in spans if start <= first <= best[0])
        start = next((first for first in earlier if best[1] - first <= most), best[0])
        end = max([best[1], *(last for _, last in spans if last <= end and last - start <= most)])
    if end - start <= most:
        return text[start:end]
    # One sentence or block of code that is too long by itself.
    return max(_PIECE.findall(_FENCE_LINES.sub("", text[best[0] : best[1]])), key=share_in).strip()
