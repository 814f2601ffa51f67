"""PDFs, read by PDFium. A citation opens the page on which its paragraph begins."""

import re
import threading
import time
import unicodedata
from collections import Counter
from contextlib import closing

import pypdfium2
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, LeftOut, stated_time
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.pdf_flow import nodes_of, text_of
from provenance.ingest.readers.pdf_layout import TextRun, line_numbers, lines_of
from provenance.ingest.readers.pdf_visibility import seen_and_unseen, stamps_among
from provenance.ingest.readers.pdf_words import Word
from provenance.text.terms import terms

MAX_PAGES = 5000
MAX_SECONDS = 90

_OPENING_CHARACTERS = 20_000
PDFIUM = threading.Lock()  # it serves one thread at a time
# Ligatures, and the radicals that some fonts map kanji to
_GLYPH_FORMS = re.compile(r"[\ufb00-\ufb06\u2e80-\u2fdf]")
_NUMBER = re.compile(r"[-−]|[-−]?\d[\d,)]*")  # a minus sign may come from another font


def read_pdf(data: bytes, context: ReadingContext) -> Document:
    with PDFIUM:
        try:
            pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise Refused(_("It is protected by a password.")) from None
            raise
        with closing(pdf):
            pages, facts = _pages(pdf, context), pdf.get_metadata_dict()
    if not any(pages) and context.left_out:
        raise LeftOut(_("All its text is hidden. If it is a scan, run OCR on it again."))
    if not any(pages):
        raise Refused(_("It holds no text. A scanned PDF needs OCR first."))
    original = "\f".join("\n".join(map(text_of, lines_of(runs))) for runs in pages)
    modified = re.match(r"D:(\d{8})", facts["ModDate"])
    nodes = nodes_of([lines_of(runs) for runs in _without_margins(pages)])
    if blank := [str(number) for number, runs in enumerate(pages, start=1) if not runs]:
        context.report(_("Pages without text, which may be scans: %s") % ", ".join(blank))
    title = one_line(facts["Title"]) if _is_about(facts["Title"], original) else ""
    return Document(
        original, nodes, "pdf", title, one_line(facts["Author"]), stated_time(modified and modified[1])
    )


def _is_about(title: str, text: str) -> bool:
    """Programs fill in titles such as "untitled", and a copied file keeps the title of another document."""
    named = set(terms(title))
    return 2 * len(named.intersection(terms(text[:_OPENING_CHARACTERS]))) > len(named)


def _pages(pdf: pypdfium2.PdfDocument, context: ReadingContext) -> list[list[TextRun]]:
    if len(pdf) > MAX_PAGES:
        raise Refused(_("It has more than %d pages.") % MAX_PAGES)
    deadline, pages = time.monotonic() + MAX_SECONDS, []
    for number, page in enumerate(pdf):
        with closing(page):
            seen, unseen = seen_and_unseen(page)
        stamps = stamps_among(seen, pdf, number)
        pages.append(_runs(_without_line_numbers([word for word in seen if word not in stamps])))
        if unseen := unseen + stamps:
            text = "".join(" " * word.follows_space + word.text for word in unseen)
            context.report(_("Hidden text or a watermark: %s") % _plain_characters(text))
        if time.monotonic() > deadline:
            raise Refused(_("Reading it takes more than %d seconds. Split it.") % MAX_SECONDS)
    return pages


def _without_line_numbers(words: list[Word]) -> list[Word]:
    """Done before words are joined into runs, because a line number may be only a space from its line."""
    placed = ((word, *word.upright) for word in words)
    numbers = line_numbers(
        [TextRun(word.text, left, right, bottom, max(word.height, 1)) for word, left, bottom, right in placed]
    )
    return [word for place, word in enumerate(words) if place not in numbers]


def _runs(words: list[Word]) -> list[TextRun]:
    runs: list[TextRun] = []
    for place, word in enumerate(words):
        left, bottom, right = word.upright
        last, height = runs[-1] if runs else None, max(word.height, 1)
        if last and _is_raised_number(word, words[place - 1]):
            last.text, last.right = f"{last.text}^{word.text}", max(right, last.right)
        elif (
            last
            and abs(bottom - last.bottom) < 0.5 * height
            and -1.5 * height < left - last.right < 0.5 * height
        ):
            last.text, last.right = last.text + " " * word.follows_space + word.text, max(right, last.right)
            last.pitch = last.pitch if abs(word.pitch - last.pitch) < 0.06 * height else 0
        else:
            runs.append(TextRun(word.text, left, right, bottom, height, word.pitch))
    for run in runs:
        run.text = _plain_characters(run.text)
    return runs


def _is_raised_number(word: Word, before: Word) -> bool:
    """An exponent or a footnote's mark, which would otherwise turn 10 into 102."""
    if word.height > 0.9 * before.height or not _NUMBER.fullmatch(word.text):
        return False
    (left, bottom, _right), (_left, baseline, end) = word.upright, before.upright
    return 0.15 < (bottom - baseline) / before.height < 0.7 and abs(left - end) < 0.2 * before.height


def _plain_characters(text: str) -> str:
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _GLYPH_FORMS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), whole)


def _without_margins(pages: list[list[TextRun]]) -> list[list[TextRun]]:
    """Drops running titles and page numbers: text that recurs at the top or bottom of many pages."""

    def shape(run: TextRun) -> tuple[str, int]:
        return re.sub(r"\d+", "0", run.text), round(run.bottom / 5)

    edges = []
    for runs in pages:
        heights = sorted({round(run.bottom) for run in runs})
        outermost = heights[:2] + heights[-2:] if len(heights) > 1 else []
        edges.append([run for run in runs if round(run.bottom) in outermost])
    shapes = Counter(each for runs in edges for each in set(map(shape, runs)))
    recurring = {each for each, count in shapes.items() if count > max(1, len(pages) * 0.4)}
    kept = []
    for runs, edge in zip(pages, edges, strict=True):
        margins = [
            run
            for run in edge
            if shape(run) in recurring and (len(pages) > 3 or not run.text.endswith((".", "。")))
        ]
        kept.append([run for run in runs if all(abs(run.bottom - each.bottom) > 2 for each in margins)])
    return kept
