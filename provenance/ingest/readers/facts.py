"""Turns a table of facts, such as regions or prices, into a table of answers with one for each row.

Each row keeps its own cells after its answer, so that a column such as "Draft" still holds it back.
"""

import re
from collections import Counter

from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.held_rows import Rows, is_for_staff
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.people import are_allowances, require_no_people
from provenance.text.characters import fold

HEADER_WITHIN = 50
_MOST_COLUMNS, _MOST_CELLS = 100, 500_000
_LONGEST_NAME = 100
_NOTES_OF_STAFF = re.compile(
    r"\bmemo\b|メモ$|\b(?:staff|agents?|private)\b.*\b(?:notes?|comments?)\b|^staff (?:price|discount)"
)
_PERHAPS_FOR_STAFF = re.compile(r"(?:^|\(|\bfor )(?:private|staff|agents?)\b")


def header_of(rows: Rows) -> int | None:
    """The first row that is as wide as most. Titles above it are narrower."""
    filled = [[column for column, cell in enumerate(row) if cell.strip()] for row in rows[:HEADER_WITHIN]]
    ends = Counter(columns[-1] for columns in filled if len(columns) > 1)
    if ends.total() < 2:
        return None
    usual = ends.most_common(1)[0][0]
    start = next(place for place, columns in enumerate(filled) if len(columns) > 1 and columns[-1] >= usual)
    return start + _names_groups(rows[start : start + HEADER_WITHIN])


def _names_groups(rows: Rows) -> bool:
    """Whether the first row only groups columns with merged cells, so that the second is the header."""
    if len(rows) < 4 or all(map(str.strip, rows[0])) or not all(map(str.strip, rows[1])):
        return False
    figures = [[any(map(str.isdigit, cell)) for cell in row] for row in rows[1:] if any(row)]
    columns = zip(*figures[1:], strict=False)
    return len(figures) > 2 and not any(figures[0]) and any(map(all, columns))


def regularity(rows: Rows) -> tuple[int, int]:
    """How many rows are as wide as the header, and how wide that is. The right separator gives the most."""
    if (start := header_of(rows)) is None:
        return 0, 0
    return sum(len(row) == len(rows[start]) for row in rows[start:]), len(rows[start])


def as_answers(rows: Rows, start: int, context: ReadingContext) -> list[list[str]]:
    width = max(map(len, rows[start:]))
    if width > _MOST_COLUMNS or width * len(rows) > _MOST_CELLS:
        reason = _("It has more than %(columns)d columns or %(cells)d cells.")
        raise Refused(reason % {"columns": _MOST_COLUMNS, "cells": _MOST_CELLS})
    header, *body = (
        [*map(one_line, row), *[""] * (width - len(row))] for row in rows[start:] if any(map(str.strip, row))
    )
    body = [row for row in body if row != header]
    require_no_people([header, *body], 0)
    _require_names(header, body)
    shown = _shown_columns(header, body, context)
    for row in rows[:start]:
        if text := " ".join(row).strip():
            context.report(_("Above the header: %s") % text)
    # A row is named by the first column that has words, which skips serial numbers.
    named = (column for column in shown if any(any(map(str.isalpha, row[column])) for row in body))
    key = next(named, next(iter(shown), 0))
    answers = [["Question", "Answer", *header]]
    for row in body:
        cells = [(header[column], row[column]) for column in shown if row[column]]
        facts = "; ".join(f"{name}: {value}" if name and len(cells) > 1 else value for name, value in cells)
        answers.append([row[key][:_LONGEST_NAME] if facts else "", facts, *row])
    return answers


def _require_names(header: list[str], body: Rows) -> None:
    """Refuses a header that looks like data, because its values would label every other row."""

    def form(cell: str) -> str:
        return re.sub(r"\d[\d,.]*", "0", cell)

    for column, name in enumerate(header):
        is_figure = form(name) != name and not re.fullmatch(r"(?:19|20)\d\d", name)
        if len(name) > _LONGEST_NAME or (is_figure and any(form(row[column]) == form(name) for row in body)):
            raise Refused(_("No header row names its columns. Add one above the first row."))


def _shown_columns(header: list[str], body: Rows, context: ReadingContext) -> list[int]:
    shown = []
    for column, name in enumerate(header):
        cells = [row[column] for row in body if row[column]]
        label = fold(name).replace("_", " ")
        if (
            is_for_staff(name)
            or _NOTES_OF_STAFF.search(label)
            or (_PERHAPS_FOR_STAFF.search(label) and not are_allowances(cells))
            or (not name and any(header[:column]))
        ):
            if cells:
                context.report(_("A column for staff, or with no name: %s") % (name or column + 1))
        else:
            shown.append(column)
    return shown
