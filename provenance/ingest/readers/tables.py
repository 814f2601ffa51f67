"""Tables of questions and answers, as CSV or Excel. Other columns, such as staff notes, are left out."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from django.utils.translation import gettext as _

from provenance.ingest.readers.document import Document
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.inline import paragraph
from provenance.ingest.readers.surroundings import Surroundings
from provenance.ingest.readers.tree import Heading, Node
from provenance.runtime.errors import Refused
from provenance.text.characters import fold

MAX_ROWS = 100_000
MAX_COLUMNS = 100
MAX_UNPACKED_BYTES = 200_000_000
HEADER_WITHIN = 50

_QUESTION = re.compile(
    r"(?:faq|customer)?(?:questions?|q)(?:text|title)?|(?:よくある)?ご?質問(?:内容|文|事項)?|問い?|お?問い?合わ?せ(?:内容)?"
)
_ANSWER = re.compile(r"(?:faq)?(?:answers?|a|response|reply)(?:text|body)?|ご?[回解]答(?:内容|文|例)?|答え?")
_CATEGORY = re.compile(r"category|topic|section|カテゴリー?|分類")
_HTML = re.compile(r"</(?:p|div|li|a|b|strong)>|<br\s*/?>", re.I)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class _Columns:
    first_row: int
    question: int
    answer: int
    category: int | None = None


def read_csv(text: str) -> Document:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for find in (_named_columns, _unnamed_columns):
        for delimiter in ",\t;|":
            # The separator is the one under which the table has its two columns.
            rows = list(_csv_reader(text, delimiter, strict=False))
            if columns := find(rows):
                _require_sound_csv(text, delimiter, rows, columns)
                return Document(text, _entries(rows, columns), "csv")
    raise _no_columns()


def read_workbook(data: bytes) -> Document:
    import openpyxl  # slow to import, and most runs never need it

    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise Refused(_("It is not an .xlsx workbook, or it is protected by a password."))
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise Refused(_("It is larger than %d MB.") % (MAX_UNPACKED_BYTES // 1_000_000))
    nodes: list[Node] = []
    original = io.StringIO()
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not know
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs state them wrongly
            shown = ([_shown(cell) for cell in row[:MAX_COLUMNS]] for row in sheet.iter_rows())
            rows = [row for row in shown if any(row)]
            if columns := _named_columns(rows) or _unnamed_columns(rows):
                nodes += _entries(rows, columns)
                csv.writer(original, lineterminator="\n").writerows(rows)
    if not original.tell():
        raise _no_columns()
    return Document(original.getvalue(), nodes, "excel")


def _no_columns() -> Refused:
    return Refused(_('No header row names a "Question" and an "Answer" column (or 質問 and 回答).'))


def _csv_reader(text: str, delimiter: str, *, strict: bool) -> Any:
    lines = io.StringIO(text.replace("\x00", "").rstrip("\x1a"), newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _require_sound_csv(text: str, delimiter: str, rows: Rows, columns: _Columns) -> None:
    """A stray separator or quotation mark would silently cut an answer short, or run two rows together."""
    width = len(rows[max(columns.first_row - 1, 0)])
    for number, row in enumerate(rows[columns.first_row :], start=columns.first_row + 1):
        if any(cell.strip() for cell in row[width:]):
            reason = _(
                "Row %(row)d has more cells than the header. Put quotes around text that holds %(mark)r."
            )
            raise Refused(reason % {"row": number, "mark": delimiter})
    sound = 0
    try:
        for _row in _csv_reader(re.sub(r'" +', '"', text), delimiter, strict=True):
            sound += 1
    except csv.Error:
        raise Refused(_("Row %d has a quotation mark that is not closed properly.") % (sound + 1)) from None


def _named_columns(rows: Rows) -> _Columns | None:
    for number, row in enumerate(rows[:HEADER_WITHIN]):
        names = [re.sub(r"\(.*\)|[\W_]", "", fold(cell[:100])) for cell in row]
        questions, answers, categories = (
            [column for column, name in enumerate(names) if pattern.fullmatch(name)]
            for pattern in (_QUESTION, _ANSWER, _CATEGORY)
        )
        if questions and answers:
            if len(questions) > 1 or len(answers) > 1:
                raise Refused(_("It has several question or answer columns. Keep one pair in a table."))
            return _Columns(number + 1, questions[0], answers[0], next(iter(categories), None))
    return None


def _unnamed_columns(rows: Rows) -> _Columns | None:
    """Without a header, only two columns of which the first asks can be told apart."""
    filled = [row for row in rows if any(row)]
    asks = [row for row in filled if len(row) > 1 and row[0].strip().endswith(("?", "？", "か。", "か"))]
    is_pair = filled and asks[:1] == filled[:1] and not any(any(row[2:]) for row in filled)
    return (
        _Columns(rows.index(filled[0]), 0, 1) if is_pair and 2 * len(asks) > len(filled) and rows[0] else None
    )


def _entries(rows: Rows, columns: _Columns) -> list[Node]:
    if len(rows) > MAX_ROWS:
        raise Refused(_("It has more than %d rows.") % MAX_ROWS)
    header = rows[columns.first_row - 1] if columns.first_row else None
    current_category = ""
    nodes: list[Node] = []
    for row in rows[columns.first_row :]:
        question, answer, category = (
            row[column].strip() if column is not None and column < len(row) else ""
            for column in (columns.question, columns.answer, columns.category)
        )
        if row == header or not (question or answer):
            continue
        if category and category != current_category:  # a merged cell is filled only in its first row
            nodes.append(Heading(2, category))
            current_category = category
        nodes.append(Heading(3, question))  # with no question, the answer above goes on
        if _HTML.search(answer):
            nodes += html_nodes(answer, Surroundings())
        else:
            nodes += paragraph(*answer.splitlines())
    return nodes


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet displays it."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time.min else value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{value * 100:.10g}%"
        currency = re.search(r"[¥€£円]|(?<!\[)\$", cell.number_format)
        number = f"{value:,.15g}" if "," in cell.number_format else f"{value:.15g}"
        return number if not currency else f"{number}円" if currency[0] == "円" else f"{currency[0]}{number}"
    return str(value).replace("_x000D_", "")
