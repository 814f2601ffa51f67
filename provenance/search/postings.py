"""Reading the database's inverted index. This is the only keyword search code that differs by database."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.db import connection

_PG_HOLDS = "string_to_array(terms COLLATE \"C\", ' ') @> ARRAY[token]"
_NEWEST = """SELECT '', passage_id || ' ' || substr(terms, 1, 200) FROM provenance_indexentry
    WHERE passage_id = (SELECT max(passage_id) FROM provenance_indexentry)"""
# A long list is slow to read, so it is kept until a passage is added. One that was removed does no harm.
_LONG_LIST = 400
_MOST_KEPT = 4_000_000  # ids, of 8 bytes
_KEEP_SECONDS = 600
_NONE = np.empty(0, dtype=np.int64)


@dataclass
class _Kept:
    newest: str = ""
    passages: int = 0
    until: float = 0
    lists: dict[str, np.ndarray] = field(default_factory=dict)
    size: int = 0


_kept = _Kept()


def postings(tokens: Collection[str]) -> tuple[int, dict[str, np.ndarray]]:
    """How many passages there are, and for each token the ids of all the entries that hold it."""
    global _kept
    kept = _kept
    known = {token: ids for token in tokens if (ids := kept.lists.get(token)) is not None}
    newest, read = _read([token for token in tokens if token not in known])
    if newest != kept.newest or kept.until < time.monotonic() or kept.size > _MOST_KEPT:
        passages = _rows("SELECT count(*) FROM provenance_indexentry")[0][0]
        kept = _kept = _Kept(newest, passages, time.monotonic() + _KEEP_SECONDS)
        read |= _read(list(known))[1] if known else {}
    for token, ids in read.items():
        if len(ids) >= _LONG_LIST:
            kept.lists[token] = ids
            kept.size += len(ids)
    return kept.passages, known | read


def counts(tokens: Collection[str]) -> dict[str, int]:
    """How many entries hold each token. Those that none holds are left out."""
    if connection.vendor == "sqlite":
        sql = "SELECT term, doc FROM provenance_fts_terms WHERE term IN (SELECT value FROM json_each(%s))"
    else:
        sql = f"""SELECT token, (SELECT count(*) FROM provenance_indexentry WHERE {_PG_HOLDS})
            FROM json_array_elements_text(%s::json) token"""
    return {token: count for token, count in _rows(sql, _as_json(tokens)) if count}


def _read(tokens: list[str]) -> tuple[str, dict[str, np.ndarray]]:
    if connection.vendor == "sqlite":
        sql = """SELECT value,
            (SELECT group_concat(rowid) FROM provenance_fts WHERE provenance_fts MATCH value)
            FROM json_each(%s)"""
    else:
        sql = f"""SELECT token,
            (SELECT string_agg(id::text, ',') FROM provenance_indexentry WHERE {_PG_HOLDS})
            FROM json_array_elements_text(%s::json) token"""
    rows = dict(_rows(f"{sql} UNION ALL {_NEWEST}", _as_json(tokens)))
    newest = f"{connection.settings_dict['NAME']} {rows.pop('', '')}"
    return newest, {
        token: np.sort(np.fromstring(ids, np.int64, sep=",")) if ids else _NONE for token, ids in rows.items()
    }


def _as_json(tokens: Collection[str]) -> str:
    return "[" + ",".join(f'"{token}"' for token in tokens) + "]"


def _rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()
