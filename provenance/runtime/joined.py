"""`select_related` for the few reads that every question makes, with the SQL written once.

The ORM writes a query anew for each call. For a join of wide tables, that is most of what the call costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class _Table:
    alias: str
    model: type[Model]
    parent: str = ""
    relation: Any = None  # from the parent: a foreign key, or either side of a one-to-one

    @cached_property
    def columns(self) -> list[Any]:
        return [field.get_col(self.alias) for field in self.model._meta.concrete_fields]

    @cached_property
    def converters(self) -> list[tuple[int, Any]]:
        return [
            (place, convert)
            for place, column in enumerate(self.columns)
            for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        ]

    @cached_property
    def names(self) -> list[str]:
        return [column.target.attname for column in self.columns]

    def instance(self, values: list[Any], database: BaseDatabaseWrapper) -> Model | None:
        if values.count(None) == len(values):
            return None
        for place, convert in self.converters:
            values[place] = convert(values[place], self.columns[place], database)
        return self.model.from_db(database.alias, self.names, values)

    def join(self) -> str:
        [(near, far)] = self.relation.get_joining_fields()
        table = self.model._meta.db_table
        return (
            f'LEFT JOIN {table} {self.alias} ON {self.alias}."{far.column}" = {self.parent}."{near.column}"'
        )


class Joined(Generic[Row]):
    """In a clause, the model's table is `this`, and each related one goes by its path: `attempt__receipt`."""

    def __init__(self, model: type[Row], *paths: str, **annotations: str) -> None:
        """A path comes after those that it extends. An annotation is SQL for one more attribute."""
        self._model, self._paths, self._annotations = model, paths, annotations

    def where(self, clause: str, parameters: Sequence[Any], *, lock: bool = False) -> list[Row]:
        locking = "FOR NO KEY UPDATE OF this" if lock and connection.features.has_select_for_update else ""
        with connection.cursor() as cursor:
            cursor.execute(f"{self._select} WHERE {clause} {locking}", parameters)
            return [self._assembled(row, cursor.db) for row in cursor.fetchall()]

    @cached_property
    def _tables(self) -> list[_Table]:
        tables = {"this": _Table("this", self._model)}
        for path in self._paths:
            parent, _, name = path.rpartition("__")
            relation: Any = tables[parent or "this"].model._meta.get_field(name)
            tables[path] = _Table(path, relation.related_model, parent or "this", relation)
        return list(tables.values())

    @cached_property
    def _select(self) -> str:
        columns = [
            f'{table.alias}."{each.target.column}"' for table in self._tables for each in table.columns
        ]
        columns += [f"({sql})" for sql in self._annotations.values()]
        joins = [table.join() for table in self._tables[1:]]
        return f"SELECT {', '.join(columns)} FROM {self._model._meta.db_table} this {' '.join(joins)}"

    def _assembled(self, row: Sequence[Any], database: BaseDatabaseWrapper) -> Row:
        instances: dict[str, Any] = {}
        start = 0
        for table in self._tables:
            end = start + len(table.columns)
            instances[table.alias] = instance = table.instance(list(row[start:end]), database)
            if parent := instances.get(table.parent):
                table.relation.set_cached_value(parent, instance)
            start = end
        vars(instances["this"]).update(zip(self._annotations, row[start:], strict=True))
        return instances["this"]
