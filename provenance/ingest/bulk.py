from collections.abc import Sequence
from functools import cache, partial
from operator import attrgetter
from typing import TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, JSONField, Model

Row = TypeVar("Row", bound=Model)


def insert_all(rows: Sequence[Row]) -> Sequence[Row]:
    """`bulk_create`, inside a transaction. On SQLite, compiling its SQL takes most of an import."""
    database = connections[DEFAULT_DB_ALIAS]
    if not rows or database.vendor != "sqlite":
        return type(rows[0])._default_manager.bulk_create(rows) if rows else rows
    fields = [field for field in rows[0]._meta.concrete_fields if not field.primary_key]
    columns = []
    for field in fields:
        values = map(attrgetter(field.attname), rows)
        if isinstance(field, DateTimeField | JSONField):
            prepare = partial(field.get_db_prep_save, connection=database)
            values = map(cache(prepare) if isinstance(field, DateTimeField) else prepare, values)
        columns.append(values)
    names, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    with database.cursor() as cursor:
        statement = f'INSERT INTO "{rows[0]._meta.db_table}" ({names}) VALUES ({marks})'
        cursor.executemany(statement, list(zip(*columns, strict=True)))
        cursor.execute("SELECT last_insert_rowid()")
        last = cursor.fetchone()[0]
    # The transaction is the only writer, so the ids are consecutive.
    for pk, row in enumerate(rows, start=last - len(rows) + 1):
        row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS
    return rows
