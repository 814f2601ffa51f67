"""Choosing the part of a long text that goes on a receipt."""

import re

from provenance.passages import passage_spans
from provenance.search.windows import WHOLE_PROCEDURE, window
from provenance.text.question_terms import read_question

MAX_EXCERPT = WHOLE_PROCEDURE
# Ends at a line, a clause or a word if it can.
_PIECE = re.compile(r".{1,900}\Z|.{1,900}\n|.{1,900}[、,;]|.{1,900}\s|.{1,900}", re.S)
_FENCE_LINES = re.compile(r"\A[`~]{3,}.*\n|\n[ \t]*[`~]{3,}\Z")


def excerpt_for(question: str, text: str) -> str:
    """One unbroken piece of `text`, at most `MAX_EXCERPT` characters, around the passage that answers."""
    if len(text) <= MAX_EXCERPT:
        return text
    share_in = read_question(question).share_in
    best = max(passage_spans(text), key=lambda span: share_in(text[span[0] : span[1]]), default=(0, 0))
    for start, end in (window(text, best, (0, len(text))), best):
        if end - start <= MAX_EXCERPT:
            return text[start:end]
    # One sentence or block of code that is too long by itself.
    return max(_PIECE.findall(_FENCE_LINES.sub("", text[best[0] : best[1]])), key=share_in).strip()
