"""Questions put to the database's inverted index. This is the only search code that differs by database."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db import connection

from provenance.search.index import SOURCE_SHIFT

_PG_TERMS = "string_to_array(terms COLLATE \"C\", ' ')"
_MOST_MATCHES = 3000
# A large count is slow to take and slow to change, so it is remembered for a while. Small ones never are.
_LARGE_COUNT = 300
_REMEMBER_SECONDS = 600


class Entry(NamedTuple):
    passage_id: int
    source_id: int
    kind: str
    tokens: str


@dataclass
class _Census:
    database: str = ""
    newest_passage: int = 0
    passages: int = 0
    until: float = 0
    large_counts: dict[str, int] = field(default_factory=dict)


_census = _Census()


def frequencies(tokens: Collection[str]) -> tuple[int, dict[str, int]]:
    """How many passages there are, and how many hold each token."""
    census = _current_census()
    counts = {token: census.large_counts.get(token, 0) for token in tokens}
    if wanted := [token for token, count in counts.items() if not count]:
        if connection.vendor == "sqlite":
            sql = f"SELECT term, doc FROM provenance_fts_terms WHERE term IN ({_marks(wanted)})"
        else:
            sql = f"""SELECT token,
                (SELECT count(*) FROM provenance_indexentry WHERE {_PG_TERMS} @> ARRAY[token])
                FROM unnest(ARRAY[{_marks(wanted)}]) token"""
        counts.update(_rows(sql, *wanted))
        census.large_counts.update({token: n for token, n in counts.items() if n >= _LARGE_COUNT})
    return census.passages, counts


def _current_census() -> _Census:
    global _census
    census, database = _census, str(connection.settings_dict["NAME"])
    newest = _rows("SELECT coalesce(max(passage_id), 0) FROM provenance_indexentry")[0][0]
    if (
        census.passages < _LARGE_COUNT
        or census.database != database
        or abs(newest - census.newest_passage) > census.passages / 100
        or census.until < time.monotonic()
    ):
        passages = _rows("SELECT count(*) FROM provenance_indexentry")[0][0]
        census = _census = _Census(database, newest, passages, time.monotonic() + _REMEMBER_SECONDS)
    return census


def best_entries(
    clauses: Sequence[Sequence[str]], weights: Mapping[str, float], kinds: Collection[str], each: int
) -> list[Entry]:
    """Up to `each` entries for every kind of source, among those that hold all the tokens of some clause.

    They are picked by the weight of the tokens that they hold, the earlier the better: titles come first.
    """
    if connection.vendor == "sqlite":
        find = "instr(CAST(terms AS BLOB), CAST(%s AS BLOB))"
        matches = """SELECT entry.* FROM provenance_fts CROSS JOIN provenance_indexentry entry
            ON entry.id = provenance_fts.rowid WHERE provenance_fts MATCH %s"""
        wanted: list[Any] = [" OR ".join(f"({' AND '.join(clause)})" for clause in clauses)]
    else:
        find = "strpos(terms, %s)"
        # Planned apart from the limit below, which would tempt PostgreSQL to read the table instead.
        holds = " OR ".join([f"{_PG_TERMS} @> %s::text[]"] * len(clauses))
        matches = f"""WITH holding AS MATERIALIZED (SELECT * FROM provenance_indexentry WHERE {holds})
            SELECT * FROM holding"""
        wanted = [list(clause) for clause in clauses]
    # The remainder turns "not found", which is 0, into a very late position.
    score = " + ".join([f"CAST(%s AS float8) / (({find} + 999999999) %% 1000000000 + 3000)"] * len(weights))
    # Subqueries, because a planner may answer a join by reading the whole of the other table.
    sql = f"""SELECT passage_id, id >> {SOURCE_SHIFT}, kind,
            (SELECT terms FROM provenance_indexentry chosen WHERE chosen.id = ranked.id)
        FROM (
            SELECT *, row_number() OVER (PARTITION BY kind ORDER BY score DESC, id) AS place FROM (
                SELECT id, passage_id, {score} AS score,
                    (SELECT kind FROM provenance_source WHERE id = matches.id >> {SOURCE_SHIFT}) AS kind
                FROM ({matches}) matches LIMIT {_MOST_MATCHES}
            ) scored WHERE kind IN ({_marks(kinds)})
        ) ranked WHERE place <= %s ORDER BY id"""
    scoring = [value for token, weight in weights.items() for value in (weight, token)]
    return [Entry(*row) for row in _rows(sql, *scoring, *wanted, *map(str, kinds), each)]


def _marks(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def _rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()
