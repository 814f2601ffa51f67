"""Excel workbooks: the sheets, rows and columns that are shown."""

import csv
import io
import warnings
from typing import Any

import lxml.etree
import openpyxl
from django.utils.translation import gettext as _

from provenance.ingest.readers.cells import shown
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.office import open_package
from provenance.ingest.readers.surroundings import Surroundings
from provenance.ingest.readers.tables import HEADER_WITHIN, add_entries, columns_of, no_columns

MAX_COLUMNS = 100


def read_workbook(data: bytes, surroundings: Surroundings) -> Document:
    open_package(data)
    document, original = Document("", [], "excel"), io.StringIO()
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not know
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                surroundings.report(_("The hidden sheet %s") % sheet.title)
                continue
            rows = _visible_rows(sheet, surroundings)
            if columns := columns_of(rows):
                add_entries(document, rows, columns, surroundings)
                csv.writer(original, lineterminator="\n").writerows(rows)
            elif rows:
                surroundings.report(f"{sheet.title}: {no_columns()}")
    if not original.tell():
        raise no_columns()
    document.original = original.getvalue()
    return document


def _visible_rows(sheet: Any, surroundings: Surroundings) -> list[list[str]]:
    hidden_rows, hidden_columns = _hidden(sheet)
    sheet.reset_dimensions()  # some programs state them wrongly
    rows: list[list[str]] = []
    withheld, header = [], None
    for number, row in enumerate(sheet.iter_rows(), start=1):
        cells = [
            cell for column, cell in enumerate(row[:MAX_COLUMNS], start=1) if column not in hidden_columns
        ]
        texts = list(map(shown, cells))
        struck = {
            place
            for place, cell in enumerate(cells)
            if cell.value and not texts[place] and cell.font and cell.font.strike
        }
        # With its question struck out, an answer would run on from the one above.
        if number in hidden_rows or (header and struck & {place for pair in header.pairs for place in pair}):
            withheld += [str(number)] if any(texts) or struck else []
        elif any(texts):
            rows.append(texts)
            header = header or (columns_of(rows) if len(rows) <= HEADER_WITHIN else None)
    if withheld:
        surroundings.report(
            _("Hidden or struck-out rows of %(sheet)s: %(rows)s")
            % {"sheet": sheet.title, "rows": ", ".join(withheld)}
        )
    return rows


def _hidden(sheet: Any) -> tuple[set[int], set[int]]:
    """openpyxl tells these only if it holds every cell in memory."""
    rows, columns, number = set(), set[int](), 0
    with sheet._get_source() as xml:
        for _event, element in lxml.etree.iterparse(xml, tag=("{*}row", "{*}col"), resolve_entities=False):
            is_hidden = element.get("hidden") in ("1", "true")
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 1)
                rows |= {number} if is_hidden else set()
            elif is_hidden:
                columns.update(range(int(element.get("min")), min(int(element.get("max")), MAX_COLUMNS) + 1))
            element.clear()
    return rows, columns
