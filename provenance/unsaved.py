"""Reading rules and sources as if some edits were saved, to see what they would change.

Nothing is written, so it needs no transaction and no copy of the database, and no other thread sees it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.db.models import Model

from provenance.runtime.sql import select

Row = TypeVar("Row", bound=Model)

_edits: ContextVar[tuple[Model, ...]] = ContextVar("edits", default=())


@contextmanager
def as_if_saved(*rows: Model) -> Iterator[None]:
    token = _edits.set((*_edits.get(), *rows))
    try:
        yield
    finally:
        _edits.reset(token)


def edited(model: type[Row]) -> dict[int, Row]:
    """The rows of this model that `as_if_saved` was given, by primary key."""
    return {row.pk: row for row in _edits.get() if isinstance(row, model)}


def rows_of(model: type[Row]) -> list[Row]:
    """A whole table of rules, oldest first, with any edited row in its place."""
    stored = {row.pk: row for row in select(model).where("TRUE ORDER BY id")}
    return list((stored | edited(model)).values())
