"""From a PDF's lines to headings, paragraphs, lists, tables and code."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf

from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.pdf_layout import Line, cells_of
from provenance.ingest.readers.tree import CodeBlock, Heading, Items, Node, Page, Paragraph, Table

_ITEM = re.compile(r"[-–*•●■◦\uf0b7] +|[・•]|\(?(\d{1,3})[.)] +")
_LETTERED = re.compile(r"\(?[a-z][.)] ")
_CONTENTS_LINE = re.compile(r"(?:\. ?){6,} *\w+$")
_LINES_AROUND = 8
_FINISHED = tuple(".。!?！？:：")


def text_of(line: Line) -> str:
    return " ".join(run.text for run in line)


def _is_code(line: Line) -> bool:
    return all(run.pitch > 1 for run in line) and bool(
        re.search(r"(?i)[a-z].*[ilt/.:]|[ilt/.:].*[a-z]|^[{}]", text_of(line)[:200])
    )


def nodes_of(pages: list[list[Line]]) -> list[Node]:
    sizes: Counter[int] = Counter()
    for run in (run for lines in pages for line in lines for run in line):
        sizes[round(run.height)] += len(run.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    # If most of a document is monospaced, that font does not mean code.
    shows_code = (
        4 * sum(len(text_of(line)) for lines in pages for line in lines if _is_code(line)) < 3 * sizes.total()
    )
    flow = _Flow()
    for number, lines in enumerate(pages, start=1):
        flow.turn_to(number)
        kept = [line for line in lines if not _CONTENTS_LINE.search(text_of(line))]
        lines = kept if 2 * len(kept) > len(lines) else []  # or the whole page is a table of contents
        edges = {id(line): _column_edge(lines, place) for place, line in enumerate(lines)}
        paired = zip(lines, cells_of(lines), strict=True)
        for cells, group in groupby(
            paired, lambda row: 0 if shows_code and _is_code(row[0]) else len(row[1])
        ):
            rows, texts = zip(*group, strict=True)
            if not cells:
                margin = min(row[0].left for row in rows)
                code = (" " * round((row[0].left - margin) / row[0].pitch) + text_of(row) for row in rows)
                flow.add(CodeBlock("\n".join(code)))
                continue
            if cells > 1 and len(rows) > 2 and not _is_justified(rows):
                header, *body = texts
                flow.add(Table(header, body))
                continue
            for line in rows:
                text, size = one_line(text_of(line)), round(min(run.height for run in line))
                if size > 1.18 * usual and len(text) < 100 and not text.endswith((".", "。", ",")):
                    flow.add_heading(Heading(1000 - size, text), line)
                elif text:
                    flow.add_line(text, line, edges[id(line)])
    return flow.nodes


def _is_justified(rows: Sequence[Line]) -> bool:
    """Whether rows that look like a table are justified prose, whose words are spread evenly."""
    ends = [row[-1].right for row in rows]
    gaps = ([after.left - run.right for run, after in pairwise(row)] for row in rows)
    is_even = all(len(each) > 1 and max(each) - min(each) < 1 for each in gaps)
    has_words = all(" " not in run.text and run.text[0].isalpha() for row in rows for run in row)
    return is_even and has_words and max(ends) - min(ends) < 1


def _column_edge(lines: list[Line], place: int) -> float:
    """How far to the right a line could have gone, as the lines around it show."""
    first = lines[place][0]
    return max(
        line[-1].right
        for line in lines[max(0, place - _LINES_AROUND) : place + _LINES_AROUND]
        if abs(line[0].left - first.left) < 3 * first.height and abs(line[0].height - first.height) < 2
    )


class _Flow:
    """Joins lines into paragraphs, across columns and pages."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.page: Page | None = None  # until the first block that begins on it
        self._open: Paragraph | None = None
        self._above: Line = []
        self._edge = 0.0  # of the column that the line above is in

    def turn_to(self, number: int) -> None:
        self.page = Page(number)
        self._above = [replace(run, bottom=-inf) for run in self._above]

    def add(self, node: Node) -> None:
        self.nodes += [self.page, node] if self.page else [node]
        self.page = self._open = None

    def add_heading(self, heading: Heading, line: Line) -> None:
        """A long heading takes several lines."""
        last = self.nodes[-1] if self.nodes else None
        is_close = self._above and 0 < self._above[0].bottom - line[0].bottom < 1.4 * line[0].height
        if is_close and isinstance(last, Heading) and last.level == heading.level:
            last.text = one_line(f"{last.text}\n{heading.text}")
        else:
            self.add(heading)
        self._above = line

    def add_line(self, text: str, line: Line, edge: float) -> None:
        item = _ITEM.match(text)
        if self._open and not (item or _LETTERED.match(text)) and self._goes_on(self._open.text, text, line):
            before = self._open.text
            is_broken_word = re.search(r"[a-z]{2}-$", before[-3:]) and text[0].islower()
            self._open.text = (
                before[:-1] + text if is_broken_word else before[:-1] + one_line(f"{before[-1]}\n{text}")
            )
        else:
            paragraph = Paragraph(text[item.end() :] or text if item else text)
            last = self.nodes[-1] if self.nodes else None
            number = int(item[1]) if item and item[1] else None
            # Numbered items are joined later, by `sections_of`.
            if item and number is None and isinstance(last, Items) and last.first_number is None:
                last.items.append([paragraph])
            else:
                self.add(Items([[paragraph]], number) if item else paragraph)
            self._open = paragraph
        self._above, self._edge = line, edge

    def _goes_on(self, before: str, text: str, line: Line) -> bool:
        above, run = self._above[0], line[0]
        drop, is_finished = above.bottom - run.bottom, before.endswith(_FINISHED)
        first_word = len(run.text.split()[0]) if run.text[0].isascii() else 1
        needed = (run.right - run.left) * first_word / len(run.text) + 1.5 * run.height
        room, width = self._edge - self._above[-1].right, self._edge - above.left
        had_to_wrap = (
            room < max(needed, 0.2 * width)
            and width > 8 * run.height
            and abs(above.height - run.height) < 0.1 * run.height
        )
        if is_finished:
            return had_to_wrap and 0 < drop < 1.4 * run.height
        # A step back up is to the next column or page.
        return drop < 2.6 * run.height and (text[0].islower() or (had_to_wrap and drop < 2 * run.height))
