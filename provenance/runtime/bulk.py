"""Inserting many rows. `bulk_create` compiles each value by itself, which slows a large import."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

M = TypeVar("M", bound=models.Model)

_AS_THEY_ARE = (models.TextField, models.IntegerField, models.BooleanField, models.ForeignKey)


def insert_all(rows: Sequence[M]) -> Sequence[M]:
    """Inserts new rows of one model and sets their ids. No field may hold an expression or an unsaved row."""
    if not rows:
        return rows
    database, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [_column(field, rows, database) for field in fields]
    names = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    insert = f"INSERT INTO {meta.db_table} ({names})"
    with transaction.atomic(savepoint=False), database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.executemany(
                f"{insert} VALUES ({', '.join(['%s'] * len(fields))})", [*zip(*columns, strict=True)]
            )
            # There is one writer at a time, so the new ids follow one another.
            (last,) = cursor.execute("SELECT last_insert_rowid()").fetchone()
            ids = list(range(last - len(rows) + 1, last + 1))
        else:
            # Without its length, because a cast would cut a long value short where the column refuses it.
            arrays = ", ".join(f"%s::{str(field.db_type(database)).partition('(')[0]}[]" for field in fields)
            cursor.execute(f"{insert} SELECT * FROM unnest({arrays}) RETURNING id", columns)
            ids = [pk for (pk,) in cursor.fetchall()]
    for row, pk in zip(rows, ids, strict=True):
        if meta.auto_field:
            row.pk = pk
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return rows


def _column(field: models.Field, rows: Sequence[models.Model], database: Any) -> list[Any]:
    values = [vars(row)[field.attname] for row in rows]
    if isinstance(field, _AS_THEY_ARE):
        return values
    prepared: list[Any] = []
    for place, value in enumerate(values):
        repeats = place and value == values[place - 1]
        prepared.append(prepared[-1] if repeats else field.get_db_prep_save(value, database))
    return prepared
