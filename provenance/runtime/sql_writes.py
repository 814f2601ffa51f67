"""Writes in plain SQL, for imports and for what every question writes while it holds SQLite's one lock.

They take values and no expressions. They call no model's `save` and send no signal.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

from provenance.runtime.sql import Sql

Row = TypeVar("Row", bound=models.Model)

_MOST_PARAMETERS = 30_000  # SQLite takes 32,766 in a statement
_PLAIN_TYPES: dict[Any, type] = {
    models.CharField: str,
    models.TextField: str,
    models.IntegerField: int,
    models.BooleanField: bool,
}


def insert(row: Row) -> Row:
    insert_all(type(row), [row])
    return row


def insert_all(model: type[models.Model], rows: Sequence[models.Model]) -> None:
    """Sets their ids. A related row must have had its own when it was assigned."""
    connection = connections[DEFAULT_DB_ALIAS]
    meta = model._meta
    fields = [field for field in meta.fields if not isinstance(field, models.AutoField)]
    names = ", ".join(f'"{field.column}"' for field in fields)
    size = _MOST_PARAMETERS // len(fields)
    for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
        columns = [
            _stored(field, [getattr(each, field.attname) for each in batch], connection) for field in fields
        ]
        # PostgreSQL's driver is slow to parse many placeholders, so it gets an array for each column.
        if connection.vendor == "postgresql" and len(batch) > 1:
            # A cast to a type with a length would cut a value short, where the column refuses it.
            types = (str(field.db_type(connection)).partition("(")[0] for field in fields)
            new, values = f"SELECT * FROM unnest({', '.join(f'%s::{each}[]' for each in types)})", columns
        else:
            new = "VALUES " + ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch))
            values = list(chain.from_iterable(zip(*columns, strict=True)))
        with connection.cursor() as cursor:
            cursor.execute(
                f'INSERT INTO {meta.db_table} ({names}) {new} RETURNING "{meta.pk.column}"', values
            )
            for each, (pk,) in zip(batch, cursor.fetchall(), strict=True):
                each.pk = meta.pk.to_python(pk)
                each._state.adding, each._state.db = False, connection.alias


def save(row: models.Model, *names: str) -> None:
    """Writes these fields of a stored row."""
    update(type(row), Sql("id = %s", row.pk), **{name: getattr(row, name) for name in names})


def update(model: type[models.Model], condition: Sql, /, **values: Any) -> int:
    """Returns how many rows matched. A foreign key goes by its column, as in `answer_id=1`."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields: dict[str, Any] = {field.attname: field for field in model._meta.fields}
    changes = ", ".join(f'"{fields[name].column}" = %s' for name in values)
    new = [_stored(fields[name], [value], connection)[0] for name, value in values.items()]
    with connection.cursor() as cursor:
        statement = f"UPDATE {model._meta.db_table} SET {changes} WHERE {condition.text}"
        cursor.execute(statement, [*new, *condition.stored_values])
        return int(cursor.rowcount)


def _stored(field: Any, values: list[Any], connection: Any) -> list[Any]:
    """A value that already has its column's plain type is spared the field's slow conversion."""
    target = field.target_field if field.is_relation else field
    for kind, plain in _PLAIN_TYPES.items():
        if isinstance(target, kind):
            return [value if type(value) is plain else target.get_prep_value(value) for value in values]
    return [None if value is None else field.get_db_prep_save(value, connection) for value in values]
