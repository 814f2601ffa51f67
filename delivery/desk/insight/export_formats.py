"""Records as the lines of a file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

_STARTS_A_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def jsonl_lines(columns: Sequence[str], records: Iterable[dict[str, Any]]) -> Iterator[str]:
    for record in records:
        yield _json({column: record[column] for column in columns}) + "\n"


def csv_lines(columns: Sequence[str], records: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield _csv_line(columns)
    for record in records:
        yield _csv_line([record[column] for column in columns])


def _csv_line(values: Sequence[Any]) -> str:
    line = io.StringIO()
    cells = (value if isinstance(value, str) else _json(value) for value in values)
    # Every cell is quoted, so that no separator inside a text can start a cell of its own.
    writer = csv.writer(line, quoting=csv.QUOTE_ALL)
    writer.writerow(f"'{cell}" if _STARTS_A_FORMULA.match(cell) else cell for cell in cells)
    return line.getvalue()


def _json(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)


FORMATS = {"jsonl": jsonl_lines, "csv": csv_lines}
