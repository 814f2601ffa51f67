"""Putting the runs of text on a PDF's page into reading order: column by column, and a table row by row.

Most programs draw text in reading order, so that order is kept unless the page contradicts it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile
from statistics import median

_SENTENCE_END = re.compile(r"\.(?: |$)|。")
_FEWEST_ROWS = 3
_NARROWEST_COLUMN = 6  # in heights of its letters
_BLOCKS_COMPARED = 200  # a page may have thousands, as a map does


@dataclass(slots=True)
class TextRun:
    """Text on one baseline, with no wide gap in it. `bottom` is the baseline, and grows upwards."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    pitch: float = 0  # the width of its letters, if they all have the same


Line = list[TextRun]


def lines_of(runs: list[TextRun]) -> list[Line]:
    """`runs` are in the order in which they were drawn."""
    placed: list[list[Line]] = []
    for strand in _with_tables_joined(_strands(runs)):
        for block in _blocks(_by_column(strand)):
            recent = range(max(0, len(placed) - _BLOCKS_COMPARED), len(placed))
            below = (place for place in recent if _is_above(block[-1], placed[place][0]))
            placed.insert(next(below, len(placed)), block)
    return [_joined(line) for block in placed for line in block]


def cells_of(lines: list[Line]) -> list[list[str]]:
    """Each line's texts, with blanks where it leaves out columns of a table's row next to it."""
    rows = list(lines)
    for places in (range(len(rows)), reversed(range(len(rows)))):
        for full, short in pairwise(places):
            rows[short] = _with_blanks(rows[short], rows[full])
    return [[run.text for run in row] for row in rows]


def _with_blanks(row: Line, full: Line) -> Line:
    if not 1 < len(row) < len(full) or abs(row[0].bottom - full[0].bottom) > 3 * row[0].height:
        return row
    filled = [replace(column, text="", bottom=row[0].bottom) for column in full]
    for run in row:
        places = [place for place, column in enumerate(full) if _overlaps(run, column)]
        if len(places) != 1 or filled[places[0]].text:
            return row
        filled[places[0]] = run
    return filled


def line_numbers(words: list[TextRun]) -> set[int]:
    """The indexes of the words that number lines: they count up in a margin, even in mid-sentence."""
    margins: list[list[TextRun]] = []
    for word in (word for word in words if re.fullmatch(r"\d{1,5}", word.text)):
        if not (margin := next((each for each in margins if _overlaps(each[0], word)), [])):
            margins.append(margin)
        margin.append(word)
    found: set[int] = set()
    for numbers in margins:
        numbers.sort(key=lambda word: -word.bottom)
        steps = [int(below.text) - int(above.text) for above, below in pairwise(numbers)]
        if not steps or steps[0] not in (1, 2, 5, 10):
            continue
        numbers = numbers[: 1 + len(list(takewhile(steps[0].__eq__, steps)))]  # a page's number may follow
        counted, room = set(map(id, numbers)), 2 * numbers[0].height
        top, bottom = numbers[0].bottom + room, numbers[-1].bottom - room
        beside = [word for word in words if bottom < word.bottom < top and id(word) not in counted]
        is_margin = len(numbers) >= _FEWEST_ROWS and not any(_overlaps(numbers[-1], word) for word in beside)
        if is_margin and _break_sentences(numbers, beside):
            found |= counted
    return {place for place, word in enumerate(words) if id(word) in found}


def _break_sentences(numbers: list[TextRun], words: list[TextRun]) -> bool:
    """Whether a numbered line continues a sentence, which a numbered clause, step or row never does."""
    rows = [row for strand in _strands(words) for row in strand]
    numbered = [pair for pair in pairwise(rows) if any(_is_level(each, pair[1][0]) for each in numbers)]
    return any(_SENTENCE_END.search(word.text) for word in words) and any(
        _runs_on(above, below) and above[-1].right - above[0].left > 2 * _NARROWEST_COLUMN * above[0].height
        for above, below in numbered
    )


def _runs_on(above: Line, below: Line) -> bool:
    first = below[0].text[0]
    return not above[-1].text.endswith((".", "。")) and (first.islower() or first > "\u2fff")


def _overlaps(one: TextRun, other: TextRun) -> bool:
    return one.left < other.right and other.left < one.right


def _strands(runs: list[TextRun]) -> list[list[Line]]:
    """Groups runs into strands: lines drawn one below another. A step back up starts a new strand."""
    strands: list[list[Line]] = []
    for run in runs:
        last = strands[-1][-1][0] if strands else None
        if last and _is_level(last, run):
            strands[-1][-1].append(run)
        elif last and run.bottom < last.bottom:
            strands[-1].append([run])
        else:
            strands.append([[run]])
    return [[sorted(line, key=lambda run: run.left) for line in strand] for strand in strands]


def _with_tables_joined(strands: list[list[Line]]) -> list[list[Line]]:
    """A table that was drawn a column at a time gets its rows back."""
    joined = strands[:1]
    for strand in strands[1:]:
        pairs = [
            (row, line)
            for line in strand
            for row in joined[-1]
            if _is_level(row[0], line[0]) and row[-1].right < line[0].left
        ]
        if len(pairs) >= _FEWEST_ROWS and not any(map(_is_prose, zip(*pairs, strict=True))):
            for row, line in pairs:
                row += line
                line.clear()
        if rest := list(filter(None, strand)):
            joined.append(rest)
    return joined


def _by_column(rows: list[Line], depth: int = 0) -> list[Line]:
    """Columns of prose that were drawn a row at a time are taken apart."""
    gutter = _gutter(rows) if depth < 3 else None
    if gutter is None:
        return rows
    lines: list[Line] = []
    for crosses, group in groupby(rows, lambda row: any(run.left < gutter < run.right for run in row)):
        band = list(group)
        left, right = (
            [part for row in band if (part := [run for run in row if (run.left < gutter) == side])]
            for side in (True, False)
        )
        if not crosses and _is_prose(left) and _is_prose(right):
            lines += _by_column(left, depth + 1) + _by_column(right, depth + 1)
        else:
            lines += band
    return lines


def _blocks(lines: list[Line]) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    for line in lines:
        if blocks and 0 < blocks[-1][-1][0].bottom - line[0].bottom < 2 * line[0].height:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _is_level(one: TextRun, other: TextRun) -> bool:
    return abs(one.bottom - other.bottom) < 0.45 * max(one.height, other.height)


def _is_above(one: Line, other: Line) -> bool:
    overlap = min(one[-1].right, other[-1].right) - max(one[0].left, other[0].left)
    return overlap > 0 and one[0].bottom > other[0].bottom + other[0].height / 2


def _joined(row: Line) -> Line:
    line = row[:1]
    for run in row[1:]:
        last = line[-1]
        gap = run.left - last.right
        if gap < 0.8 * run.height or (len(line) == 1 and len(last.text) <= 3 and not last.text[-1].isalnum()):
            text = last.text + " " * (gap > 0.1 * run.height) + run.text
            pitch = last.pitch if abs(last.pitch - run.pitch) < 0.05 else 0
            line[-1] = TextRun(
                text, last.left, max(last.right, run.right), last.bottom, max(last.height, run.height), pitch
            )
        else:
            line.append(run)
    return line


def _gutter(rows: list[Line]) -> float | None:
    """The likely gap between two columns: just left of where most runs start in the middle of a row."""
    starts = Counter(
        round(run.left)
        for row in rows
        for run in row[1:]
        if run.left - row[0].left > _NARROWEST_COLUMN * run.height
    )
    return next((start - 1.0 for start, count in starts.most_common(1) if count >= _FEWEST_ROWS), None)


def _is_prose(lines: Sequence[Line]) -> bool:
    """A table's cells are short or stand alone. A column's lines are long, and run on into one another."""
    widths = [(line[-1].right - line[0].left) / line[0].height for line in lines]
    if len(lines) < _FEWEST_ROWS or median(widths) < _NARROWEST_COLUMN:
        return False
    run_on = sum(_runs_on(above, below) for above, below in pairwise(lines))
    has_sentences = any(_SENTENCE_END.search(run.text) for line in lines for run in line)
    return has_sentences and run_on >= len(lines) / 4
