"""Making and inserting many rows. Django handles each value by itself, which slows a large import."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models.base import ModelState

M = TypeVar("M", bound=models.Model)

_AS_THEY_ARE = (
    models.TextField,
    models.CharField,
    models.IntegerField,
    models.BooleanField,
    models.ForeignKey,
)


def new_row(model: type[M], **values: Any) -> M:
    """As `model(**values)`, for values named as columns. Give every field whose default is a function."""
    row = model.__new__(model)
    row.__dict__ = {**_defaults(model), **values, "_state": ModelState()}
    return row


@cache
def _defaults(model: type[models.Model]) -> dict[str, Any]:
    fields = model._meta.concrete_fields
    return {
        field.attname: field.get_default()
        for field in fields
        if not callable(field.default) or not field.has_default()
    }


def insert_all(rows: Sequence[M]) -> Sequence[M]:
    """Inserts new rows of one model and sets their ids. No field may hold an expression or an unsaved row."""
    if not rows:
        return rows
    database, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    values = list(map(vars, rows))
    columns = [_column(field, values, database) for field in fields]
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


def _column(field: models.Field, rows: list[dict[str, Any]], database: Any) -> list[Any]:
    values = list(map(itemgetter(field.attname), rows))
    if isinstance(field, _AS_THEY_ARE):
        return values
    if values.count(values[0]) == len(values):
        return [field.get_db_prep_save(values[0], database)] * len(values)
    return [field.get_db_prep_save(value, database) for value in values]
