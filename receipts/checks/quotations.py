"""Finding what a model quoted. A part of a sentence may have shed its condition, so only whole ones count."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from provenance.passages import Span
from provenance.text.sentences import sentence_spans, whole_sentence_spans
from receipts.statements.prose import is_fenced, plain
from receipts.values import Evidence, Quote

# Our splitter reads on after "9 a.m.", and where a page has lost the space between two sentences.
_FULL_STOP = re.compile(r"[.!?]\W*(?=[A-Z])")
_CAPITAL = re.compile(r"\W*[A-Z]")


def find_quotation(
    quoted: str, item: Evidence, mask: Callable[[str], str] = str, *, whole: bool = True
) -> Quote | None:
    """Finds the sentences, rows or lines that `quoted` covers. `mask` hides what the model did not see."""
    wanted = "".join(_letters(quoted[start:end]) for start, end in _pieces(quoted))
    pieces = ((span, _letters(mask(item.excerpt[slice(*span)]))) for span in _pieces(item.excerpt))
    units = [(span, letters) for span, letters in pieces if letters]
    edges = list(accumulate((len(letters) for _span, letters in units), initial=0))
    for found in (
        re.finditer(re.escape(wanted), "".join(letters for _span, letters in units)) if wanted else ()
    ):
        first, last = (
            units[bisect_right(edges, found.start()) - 1],
            units[bisect_left(edges, found.end()) - 1],
        )
        opens = found.start() in edges or _follows_a_label(quoted, item.excerpt[slice(*first[0])])
        if not whole or (opens and found.end() in edges):
            return Quote(item.id, first[0][0], last[0][1])
    return None


def _follows_a_label(quoted: str, unit: str) -> bool:
    """A sentence opens with its capital, even where "Note:" or a table's cell has run into it."""
    opening = plain(quoted)[:12]
    return bool(_CAPITAL.match(opening) and re.search(rf"(?<!, ){re.escape(opening)}", plain(unit)))


def text_of(quote: Quote, evidence: Sequence[Evidence]) -> str:
    return next(item.excerpt for item in evidence if item.id == quote.evidence_id)[quote.start : quote.end]


def _pieces(text: str) -> Iterator[Span]:
    for start, end in whole_sentence_spans(text):
        if is_fenced(text[start:end]):
            inside = text.find("\n", start, end) + 1 or end
            yield from ((inside + first, inside + last) for first, last in sentence_spans(text[inside:end]))
        else:
            stops = [stop.end() for stop in _FULL_STOP.finditer(text, start + len("10. "), end)]
            yield from pairwise([start, *stops, end])


def _letters(text: str) -> str:
    """Models tidy spacing, markup and punctuation as they copy. The stored span is what counts afterwards."""
    return "".join(filter(str.isalnum, plain(text))).casefold()
