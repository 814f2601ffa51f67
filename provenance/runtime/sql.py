"""Plain SQL, for the reads that every question and every poll makes. `sql_writes` has the writes.

The ORM writes each query anew, which costs about ten times as much as running one of these. A statement here
must suit both SQLite and PostgreSQL.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, models, transaction

Row = TypeVar("Row", bound=models.Model)

_FIELDS: dict[type, Any] = {UUID: models.UUIDField(), datetime: models.DateTimeField()}


class Sql:
    """A statement or a part of one, with a `%s` for each value. No value ever becomes part of the text.

    A value may be another `Sql`, or a collection for `IN`. An empty one matches no row, even with `NOT IN`.
    """

    def __init__(self, text: str, *values: Any) -> None:
        self.text, *following = text.split("%s")
        self.values: list[Any] = []
        for value, after in zip(values, following, strict=True):
            if isinstance(value, Sql):
                place, own = value.text, value.values
            elif isinstance(value, Collection) and not isinstance(value, str):
                place, own = f"({', '.join(['%s'] * len(value)) or 'NULL'})", list(value)
            else:
                place, own = "%s", [value]
            self.text += place + after
            self.values += own

    @property
    def stored_values(self) -> list[Any]:
        """The values as this database stores them."""
        return [
            field.get_db_prep_value(value, connection) if (field := _FIELDS.get(type(value))) else value
            for value in self.values
        ]


def rows(text: str, *values: Any) -> list[Any]:
    """Times come with their zone. Other values are as the database's driver gives them."""
    statement = Sql(text, *values)
    with connection.cursor() as cursor:
        cursor.execute(statement.text, statement.stored_values)
        return [[_with_zone(value) for value in row] for row in cursor.fetchall()]


def exists(table: str, condition: str = "TRUE", *values: Any) -> bool:
    return bool(rows(f"SELECT 1 FROM {table} this WHERE {condition} LIMIT 1", *values))


def locked(strength: str) -> str:
    """The end of a statement that locks its rows. SQLite needs none, since a transaction locks all of it."""
    if not connection.features.has_select_for_update:
        return ""
    if transaction.get_autocommit():
        raise transaction.TransactionManagementError("A lock outside a transaction would end at once.")
    return f"FOR {strength}"


class Select(Generic[Row]):
    """Reads whole rows, each with the related ones that `paths` name, as `select_related` does.

    A path comes after those that it extends. In a condition, the model's own table is called `this`.
    """

    def __init__(self, model: type[Row], *paths: str) -> None:
        self._model, self._paths = model, paths

    def where(self, condition: str, *values: Any) -> list[Row]:
        """The condition may end with an order, a limit or a lock."""
        return [self._assembled(row) for row in rows(f"{self._start} WHERE {condition}", *values)]

    @cached_property
    def _tables(self) -> list["_Table"]:
        tables = {"": _Table("this", self._model)}
        for path in self._paths:
            parent, _, name = path.rpartition("__")
            relation: Any = tables[parent].model._meta.get_field(name)
            tables[path] = _Table(path, relation.related_model, tables[parent].alias, relation)
        return list(tables.values())

    @cached_property
    def _start(self) -> str:
        columns = [f'{table.alias}."{field.column}"' for table in self._tables for field in table.fields]
        joins = [table.join for table in self._tables[1:]]
        return f"SELECT {', '.join(columns)} FROM {self._model._meta.db_table} this {' '.join(joins)}"

    def _assembled(self, row: list[Any]) -> Row:
        instances: dict[str, Any] = {}
        for table in self._tables:
            values, row = row[: len(table.fields)], row[len(table.fields) :]
            if values.count(None) < len(values):
                instances[table.alias] = table.instance(values)
                if table.parent:
                    setattr(instances[table.parent], table.relation.name, instances[table.alias])
        return instances["this"]


@cache
def select(model: type[Row]) -> Select[Row]:
    """For one table alone."""
    return Select(model)


@dataclass(frozen=True)
class _Table:
    alias: str
    model: type[models.Model]
    parent: str = ""
    relation: Any = None  # from the parent: a foreign key, or either side of a one-to-one

    @cached_property
    def fields(self) -> Sequence[Any]:
        return self.model._meta.concrete_fields

    @property
    def join(self) -> str:
        if self.relation.concrete:
            near, far = self.relation, self.relation.target_field
        else:
            near, far = self.relation.field.target_field, self.relation.field
        matching = f'{self.alias}."{far.column}" = {self.parent}."{near.column}"'
        return f"LEFT JOIN {self.model._meta.db_table} {self.alias} ON {matching}"

    def instance(self, values: list[Any]) -> models.Model:
        for place, read in self._readers:
            values[place] = read(values[place])
        return self.model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in self.fields], values)

    @cached_property
    def _readers(self) -> list[tuple[int, Callable[[Any], Any]]]:
        return [(place, read) for place, field in enumerate(self.fields) if (read := _reader(field))]


def _reader(field: Any) -> Callable[[Any], Any] | None:
    """What makes the field's value of what the driver gave, where the two differ."""
    if field.is_relation:
        return _reader(field.target_field)
    if hasattr(field, "from_db_value"):
        return lambda value: field.from_db_value(value, None, connection)
    return field.to_python if isinstance(field, models.UUIDField) else None


def _with_zone(value: Any) -> Any:
    """SQLite stores times in UTC, and does not say so."""
    return value.replace(tzinfo=UTC) if type(value) is datetime and not value.tzinfo else value
