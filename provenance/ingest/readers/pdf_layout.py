"""Putting the runs of text on a PDF's page into reading order: column by column, and a table row by row."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

_FEWEST_ROWS = 3
_NARROWEST_COLUMN = 9  # in heights of its letters


@dataclass(slots=True)
class TextRun:
    """Text on one baseline, with no wide gap in it. `bottom` grows upwards."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    pitch: float = 0  # the width of its letters, if they all have the same


Line = list[TextRun]


def lines_of(runs: list[TextRun], depth: int = 0) -> list[Line]:
    rows = _rows(runs)
    gutter = _gutter(rows) if depth < 3 else None
    if gutter is None:
        return rows
    lines: list[Line] = []
    for crosses, group in groupby(rows, lambda row: _crosses(row, gutter)):
        band = list(group)
        left, right = (
            [run for row in band for run in row if (run.left < gutter) == side] for side in (True, False)
        )
        if not crosses and _is_prose(left) and _is_prose(right):
            lines += lines_of(left, depth + 1) + lines_of(right, depth + 1)
        else:
            lines += band
    return lines


def _rows(runs: list[TextRun]) -> list[Line]:
    rows: list[Line] = []
    for run in sorted(runs, key=lambda run: -run.bottom):
        if rows and rows[-1][0].bottom - run.bottom < 0.45 * min(run.height, rows[-1][0].height):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [_joined(sorted(row, key=lambda run: run.left)) for row in rows]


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


def _crosses(row: Line, gutter: float) -> bool:
    return any(run.left < gutter < run.right for run in row)


def _gutter(rows: list[Line]) -> float | None:
    """Just before the place where most lines begin, of those that have other lines wholly to their left."""
    runs = [run for row in rows for run in row]
    if len(runs) < 2 * _FEWEST_ROWS:
        return None
    margin = min(run.left for run in runs)
    starts = sorted(round(run.left) for run in runs if run.left - margin > _NARROWEST_COLUMN * run.height)
    count, start = max(((len(list(same)), -start) for start, same in groupby(starts)), default=(0, 0))
    return -start - 1.0 if count >= _FEWEST_ROWS else None


def _is_prose(runs: list[TextRun]) -> bool:
    """A table's cells are short or stand alone. A column's lines are long, and run on into one another."""
    if (
        len(runs) < _FEWEST_ROWS
        or median((run.right - run.left) / run.height for run in runs) < _NARROWEST_COLUMN
    ):
        return False
    run_on = sum(
        not above.text.endswith((".", "。")) and (below.text[0].islower() or not below.text[0].isascii())
        for above, below in pairwise(runs)
    )
    has_sentences = any("." in run.text or "。" in run.text for run in runs)
    return has_sentences and run_on >= len(runs) / 4
