"""Reading the database's inverted index. This is the only keyword search code that differs by database."""

import json
from collections.abc import Collection

import numpy as np
from django.db import connection

# Each gives a row for every token in a JSON list: the token, and the ids of its entries between commas.
_HOLDERS = {
    "sqlite": """
        SELECT value, (SELECT group_concat(rowid) FROM provenance_fts WHERE provenance_fts MATCH value)
        FROM json_each(%s)""",
    "postgresql": """
        SELECT token, (
            SELECT string_agg(id::text, ',') FROM provenance_indexentry
            WHERE string_to_array(terms COLLATE "C", ' ') @> ARRAY[token]
        ) FROM json_array_elements_text(%s::json) token""",
}
_COUNT = "SELECT '', CAST(count(*) AS text) FROM provenance_indexentry"


def postings(tokens: Collection[str]) -> tuple[int, dict[str, np.ndarray]]:
    """How many passages there are, and for each token the sorted ids of the entries that hold it."""
    with connection.cursor() as cursor:
        cursor.execute(f"{_HOLDERS[connection.vendor]} UNION ALL {_COUNT}", [json.dumps(list(tokens))])
        rows = dict(cursor.fetchall())
    passages = int(rows.pop(""))
    return passages, {
        token: np.sort(np.fromstring(ids or "", np.int64, sep=",")) for token, ids in rows.items()
    }
