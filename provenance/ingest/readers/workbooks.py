"""Excel workbooks: the sheets, rows and columns that are shown."""

import warnings
from typing import Any

import lxml.etree
import openpyxl
from django.utils.translation import gettext as _
from openpyxl.cell.read_only import EMPTY_CELL

from provenance.errors import Refused
from provenance.ingest.readers.cells import shown
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, Private
from provenance.ingest.readers.facts import HEADER_WITHIN
from provenance.ingest.readers.held_rows import Rows, is_for_staff
from provenance.ingest.readers.office import MAX_TEXT, packed, parts_of, too_large
from provenance.ingest.readers.tables import (
    MAX_ROWS,
    add_entries,
    add_facts,
    as_csv,
    columns_of,
    no_columns,
)
from provenance.ingest.readers.tree import Heading

MAX_COLUMNS = 100
MAX_XML_BYTES = 100_000_000
MAX_ELEMENTS = 4_000_000
_LAST_ROW = 1_048_576  # Excel's own


def sheets_of(data: bytes, context: ReadingContext) -> dict[str, dict[int, list[str]]]:
    """As `visible_sheets`, but a damaged file raises `Refused`. For callers outside an import."""
    try:
        return visible_sheets(data, context)
    except Refused:
        raise
    except Exception as error:  # what a damaged workbook raises depends on where it is damaged
        raise Refused(_("It cannot be read as an Excel workbook.")) from error


def visible_sheets(data: bytes, context: ReadingContext) -> dict[str, dict[int, list[str]]]:
    """Each visible sheet by its title, as its non-empty rows by their numbers."""
    parts = parts_of(data, MAX_XML_BYTES, MAX_ELEMENTS)
    sheets = {}
    room = MAX_TEXT
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not know
        book = openpyxl.load_workbook(packed(parts), read_only=True, data_only=True, rich_text=True)
        for sheet in {each._worksheet_path: each for each in book.worksheets}.values():
            if sheet.sheet_state != "visible":
                context.report(_("The hidden sheet %s") % sheet.title)
            elif rows := _visible_rows(sheet, context, room):
                sheets[sheet.title] = rows
                room -= sum(len(cell) for row in rows.values() for cell in row)
    return sheets


def read_workbook(data: bytes, context: ReadingContext) -> Document:
    """If some sheets hold answers, the others are left out: they are usually their authors' notes."""
    sheets: dict[str, Rows] = {
        title: [*rows.values()] for title, rows in visible_sheets(data, context).items()
    }
    document, refusals = Document("", [], "excel"), []
    has_answers = any(map(columns_of, sheets.values()))
    for title, rows in sheets.items():
        columns = columns_of(rows)
        if has_answers and not columns:
            context.report(f"{title}: {no_columns()}")
            continue
        try:
            if columns:
                rows = add_entries(document, rows, columns, context, title)
            else:
                document.nodes += [Heading(1, title)] if len(sheets) > 1 and not is_for_staff(title) else []
                add_facts(document, rows, context, title)
        except Refused as refusal:
            refusals.append(refusal)
            context.report(f"{title}: {refusal}")
        else:
            document.original += as_csv(rows)
    if refusals and not document.original:
        raise max(refusals, key=lambda each: isinstance(each, Private))
    return document


def _visible_rows(sheet: Any, context: ReadingContext, room: int) -> dict[int, list[str]]:
    hidden_rows, hidden_columns = _hidden(sheet)
    sheet.reset_dimensions()  # some programs state them wrongly
    rows: dict[int, list[str]] = {}
    withheld, header = [], None
    last = None
    for number, row in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS), start=1):
        if row is last:  # every row that the file omits is the same empty one
            continue
        last, width = row, len(row)
        while width and row[width - 1] is EMPTY_CELL:
            width -= 1
        cells = [cell for column, cell in enumerate(row[:width], start=1) if column not in hidden_columns]
        texts = list(map(shown, cells))
        if (room := room - sum(map(len, texts))) < 0:  # many cells can share one long string
            raise too_large(MAX_TEXT)
        struck = {
            place
            for place, cell in enumerate(cells)
            if cell.value and not texts[place] and cell.font and cell.font.strike
        }
        # With its question struck out, an answer would run on from the one above.
        if number in hidden_rows or (header and struck & {place for pair in header.pairs for place in pair}):
            withheld += [str(number)] if any(texts) or struck else []
        elif any(texts):
            rows[number] = texts
            header = header or (columns_of([*rows.values()]) if len(rows) <= HEADER_WITHIN else None)
    if withheld:
        context.report(
            _("Hidden or struck-out rows of %(sheet)s: %(rows)s")
            % {"sheet": sheet.title, "rows": ", ".join(withheld)}
        )
    return rows


def _hidden(sheet: Any) -> tuple[set[int], set[int]]:
    """The hidden rows and columns, which openpyxl does not give in read-only mode. Also limits the rows."""
    rows, columns, number, filled = set(), set[int](), 0, 0
    with sheet._get_source() as xml:
        for _event, element in lxml.etree.iterparse(xml, tag=("{*}row", "{*}col"), resolve_entities=False):
            is_hidden = element.get("hidden") in ("1", "true")
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 1)
                if number > _LAST_ROW:
                    raise ValueError(f"There is no row {number}.")
                if (filled := filled + any(map(len, element))) > MAX_ROWS:  # a cell with a value has a child
                    raise Refused(_("It has more than %d rows.") % MAX_ROWS)
                rows |= {number} if is_hidden else set()
            elif is_hidden:
                columns.update(range(int(element.get("min")), min(int(element.get("max")), MAX_COLUMNS) + 1))
            element.clear()
    return rows, columns
