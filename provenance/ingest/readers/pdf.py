"""PDFs, read by PDFium. A citation opens the page on which its paragraph begins."""

import re
import threading
import time
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from math import inf

import pypdfium2
from django.utils.translation import gettext as _

from provenance.ingest.readers.document import Document, stated_time
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.pdf_layout import Line, Run, lines_of
from provenance.ingest.readers.surroundings import Surroundings
from provenance.ingest.readers.tree import Heading, Items, Node, Page, Paragraph, Table
from provenance.runtime.errors import Refused

MAX_PAGES = 5000
MAX_SECONDS = 90

_PDFIUM = threading.Lock()  # it serves one thread at a time
# Ligatures, and the radicals that some fonts map kanji to
_GLYPH_FORMS = re.compile(r"[\ufb00-\ufb06\u2e80-\u2fdf]")
_ITEM = re.compile(r"[-–*•●■◦\uf0b7] +|[・•]|\(?(\d{1,3})[.)] +")
_CONTENTS_LINE = re.compile(r"(?:\. ?){6,} *\w+$")
_FINISHED = tuple(".。!?！？:：")


def read_pdf(data: bytes, surroundings: Surroundings) -> Document:
    with _PDFIUM:
        try:
            pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise Refused(_("It is protected by a password.")) from None
            raise
        with closing(pdf):
            pages, facts = _pages(pdf), pdf.get_metadata_dict()
    if not any(pages):
        raise Refused(_("It holds no text. A scanned PDF needs OCR first."))
    original = "\f".join("\n".join(map(_text, lines_of(runs))) for runs in pages)
    modified = re.match(r"D:(\d{8})", facts["ModDate"])
    nodes = _nodes([lines_of(runs) for runs in _without_margins(pages)])
    if blank := [str(number) for number, runs in enumerate(pages, start=1) if not runs]:
        surroundings.report(_("Pages without text, which may be scans: %s") % ", ".join(blank))
    title, author = one_line(facts["Title"]), one_line(facts["Author"])
    return Document(original, nodes, "pdf", title, author, stated_time(modified and modified[1]))


def _pages(pdf: pypdfium2.PdfDocument) -> list[list[Run]]:
    if len(pdf) > MAX_PAGES:
        raise Refused(_("It has more than %d pages.") % MAX_PAGES)
    deadline, pages = time.monotonic() + MAX_SECONDS, []
    for page in pdf:
        with closing(page):
            pages.append(_runs(page.get_textpage(), page.get_rotation()))
        if time.monotonic() > deadline:
            raise Refused(_("Reading it takes more than %d seconds. Split it.") % MAX_SECONDS)
    return pages


def _runs(text: pypdfium2.PdfTextPage, rotation: int) -> list[Run]:
    runs: list[Run] = []
    space = ""
    for place in range(text.count_chars()):
        character = chr(pypdfium2.raw.FPDFText_GetUnicode(text, place)).replace("\x02", "-")
        if character.isspace() or character == "\x00":
            space = " "
            continue
        left, bottom, right, top = text.get_charbox(place, loose=True)
        for _turn in range(rotation // 90):
            left, bottom, right, top = bottom, -right, top, -left
        last, height = runs[-1] if runs else None, max(top - bottom, 1)
        if (
            last
            and abs(bottom - last.bottom) < 0.5 * height
            and -1.5 * height < left - last.right < 0.8 * height
        ):
            last.text, last.right = last.text + space + character, max(right, last.right)
        else:
            runs.append(Run(character, left, right, bottom, height))
        space = ""
    for run in runs:
        whole = run.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        run.text = _GLYPH_FORMS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), whole)
    return runs


def _text(line: Line) -> str:
    return " ".join(run.text for run in line)


def _without_margins(pages: list[list[Run]]) -> list[list[Run]]:
    """Drops what, numbers aside, recurs at the top or bottom of many pages, such as a running title."""

    def shape(run: Run) -> tuple[str, int]:
        return re.sub(r"\d+", "0", run.text), round(run.bottom / 5)

    edges = []
    for runs in pages:
        heights = sorted({round(run.bottom) for run in runs})
        edges.append(
            [run for run in runs if round(run.bottom) in heights[:2] + heights[-2:]]
            if len(heights) > 1
            else []
        )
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


def _nodes(pages: list[list[Line]]) -> list[Node]:
    sizes: Counter[int] = Counter()
    for run in (run for lines in pages for line in lines for run in line):
        sizes[round(run.height)] += len(run.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    flow = _Flow()
    for number, lines in enumerate(pages, start=1):
        flow.turn_to(number)
        lines = [line for line in lines if not _CONTENTS_LINE.search(_text(line))]
        widest = max((line[-1].right - line[0].left for line in lines), default=0)
        for cells, group in groupby(lines, len):
            rows = list(group)
            if cells > 1 and len(rows) > 2:
                header, *body = [[run.text for run in row] for row in rows]
                flow.add(Table(header, body))
                continue
            for line in rows:
                text, size = one_line(_text(line)), round(min(run.height for run in line))
                if size > 1.18 * usual and len(text) < 100 and not text.endswith((".", "。", ",")):
                    flow.add(Heading(1000 - size, text))
                elif text:
                    flow.add_line(text, line, widest)
    return flow.nodes


class _Flow:
    """Joins lines into paragraphs, across columns and pages."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.page: Page | None = None  # until the first block that begins on it
        self._open: Paragraph | None = None
        self._above: Line = []

    def turn_to(self, number: int) -> None:
        self.page = Page(number)
        self._above = [replace(run, bottom=-inf) for run in self._above]

    def add(self, node: Node) -> None:
        self.nodes += [self.page, node] if self.page else [node]
        self.page = self._open = None

    def add_line(self, text: str, line: Line, widest: float) -> None:
        item = _ITEM.match(text)
        if self._open and not item and self._goes_on(self._open.text, text, line, widest):
            before = self._open.text
            is_broken_word = re.search(r"[a-z]{2}-$", before[-3:]) and text[0].islower()
            self._open.text = (
                before[:-1] + text if is_broken_word else before[:-1] + one_line(f"{before[-1]}\n{text}")
            )
        else:
            paragraph, last = (
                Paragraph(text[item.end() :] or text if item else text),
                self.nodes[-1] if self.nodes else None,
            )
            number = int(item[1]) if item and item[1] else None
            following = (
                (last.first_number and last.first_number + len(last.items)) if isinstance(last, Items) else -1
            )
            if item and isinstance(last, Items) and number == following:
                last.items.append([paragraph])
            else:
                self.add(Items([[paragraph]], number) if item else paragraph)
            self._open = paragraph
        self._above = line

    def _goes_on(self, before: str, text: str, line: Line, widest: float) -> bool:
        above, run = self._above[0], line[0]
        drop, is_finished = above.bottom - run.bottom, before.endswith(_FINISHED)
        is_full = self._above[-1].right - above.left > 0.8 * min(
            widest, 1.1 * (line[-1].right - run.left) + 8 * run.height
        )
        if drop < 0:  # the next column or page
            return not is_finished and (text[0].islower() or (is_full and widest > 15 * run.height))
        if text[0].islower() and not is_finished:
            return drop < 2.6 * run.height
        return drop < 1.65 * run.height and is_full
