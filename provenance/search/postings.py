"""Questions put to the database's inverted index. This is the only search code that differs by database."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import connection

from provenance.search.index import SOURCE_SHIFT

_PG_TERMS = "string_to_array(terms COLLATE \"C\", ' ')"


def passage_count() -> int:
    return _rows("SELECT count(*) FROM provenance_indexentry")[0][0]


def frequencies(tokens: Sequence[str]) -> dict[str, int]:
    """How many passages hold each token."""
    if connection.vendor == "sqlite":
        sql = f"SELECT term, doc FROM provenance_fts_terms WHERE term IN ({_marks(tokens)})"
    else:
        sql = f"""SELECT token, (SELECT count(*) FROM provenance_indexentry WHERE {_PG_TERMS} @> ARRAY[token])
            FROM unnest(ARRAY[{_marks(tokens)}]) token"""
    return dict.fromkeys(tokens, 0) | dict(_rows(sql, *tokens))


def best_entries(weights: Mapping[str, float], kinds: Collection[str], each: int) -> list[int]:
    """The ids of the entries that match best, up to `each` for every kind of source."""
    if connection.vendor == "sqlite":
        matches = "SELECT rowid AS id, -rank AS score FROM provenance_fts WHERE provenance_fts MATCH %s"
        values: list[Any] = [" OR ".join(weights)]
    else:
        score = " + ".join(["(strpos(terms, %s) > 0)::int * %s"] * len(weights))
        matches = f"SELECT id, {score} AS score FROM provenance_indexentry WHERE {_PG_TERMS} && %s::text[]"
        values = [*(value for pair in weights.items() for value in pair), list(weights)]
    sql = f"""SELECT id FROM (
        SELECT found.id, row_number() OVER (PARTITION BY kind ORDER BY score DESC, found.id) AS place
        FROM ({matches}) found JOIN provenance_source source ON source.id = found.id >> {SOURCE_SHIFT}
        WHERE kind IN ({_marks(kinds)})) ranked WHERE place <= %s"""
    return [entry for (entry,) in _rows(sql, *values, *map(str, kinds), each)]


def _marks(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def _rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()
