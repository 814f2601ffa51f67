"""A `values_list` that every question runs, with its SQL written once. See `joined` for whole rows."""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import QuerySet


class Prepared:
    def __init__(self, rows: QuerySet[Any]) -> None:
        compiler = rows.query.get_compiler(connection=connection)
        self._sql, self._parameters = compiler.as_sql()
        self._converters = compiler.get_converters([column for column, _, _ in compiler.select])

    def all(self) -> list[list[Any]]:
        return self._run(self._sql, self._parameters)

    def among(self, ids: Collection[int]) -> list[list[Any]]:
        """Those with one of these keys, lowest first. The query must list `pk`."""
        if not ids:
            return []
        among = ", ".join(str(int(each)) for each in ids)
        return self._run(
            f"SELECT * FROM ({self._sql}) listed WHERE pk IN ({among}) ORDER BY pk", self._parameters
        )

    def _run(self, sql: str, parameters: Any) -> list[list[Any]]:
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            rows = [list(row) for row in cursor.fetchall()]
        database = cursor.db
        for place, (converters, column) in self._converters.items():
            for convert in converters:
                for row in rows:
                    row[place] = convert(row[place], column, database)
        return rows
