"""Vectors searched in this process's memory, where the database cannot search them."""

import threading
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db import connection

from provenance.batches import in_batches
from provenance.models import Embedding
from provenance.runtime import sql
from provenance.scope import Selection

SCALE = 32767  # a stored number is a fraction of this
_SPARE = 4  # so many times the wanted number are looked at, since some may not be allowed
# SQLite would give max(stored_at) as text.
_STORED = """
    SELECT count(*),
    (SELECT stored_at FROM provenance_embedding WHERE model = %s ORDER BY stored_at DESC LIMIT 1)
    FROM provenance_embedding WHERE model = %s"""


class Matrix(NamedTuple):
    """A copy of one model's stored vectors. It is replaced whole, so searches read it without a lock."""

    ids: np.ndarray  # each row's passage
    rows: np.ndarray
    database: str = ""
    stored: int = 0  # how many vectors the database had
    newest: datetime | None = None


_matrices: dict[str, Matrix] = {}  # by model
_updating = threading.Lock()


def nearest(
    model: str, vector: np.ndarray, selection: Selection, limit: int, also: Collection[int]
) -> dict[int, float]:
    ids, rows, *_ = _current(model, len(vector))
    # Unlike `@`, this makes no floating-point copy of the whole matrix, and keeps to one thread.
    cosines = np.einsum("ij,j->i", rows, vector) / SCALE
    order = np.argsort(-cosines)
    close = order[: limit * _SPARE]
    best = close[np.isin(ids[close], selection.passages(ids[close].tolist()))]
    if len(best) < limit and len(close) < len(ids):
        best = order[np.isin(ids[order], selection.passages())]
    others = np.flatnonzero(np.isin(ids, list(also)))
    return {int(ids[place]): float(cosines[place]) for place in [*best[:limit], *others]}


def _current(model: str, width: int) -> Matrix:
    """When the stored vectors have changed, it reads only those that it lacks."""
    [(count, newest)] = sql.rows(_STORED, model, model)
    database = str(connection.settings_dict["NAME"])  # `evaluate` changes to a scratch database
    with _updating:
        old = _matrices.get(model)
        if old is None or (old.database, old.rows.shape[1]) != (database, width):
            old = Matrix(np.empty(0, np.int64), np.empty((0, width), np.int16))
        if (old.stored, old.newest) == (count, newest):
            return old
        stored = Embedding.objects.filter(model=model)
        passages = stored.values_list("passage_id", flat=True)
        is_kept = np.isin(old.ids, list(passages.filter(stored_at__lte=old.newest)) if old.newest else [])
        ids, rows = [old.ids[is_kept]], [old.rows[is_kept]]
        for batch in in_batches(np.setdiff1d(list(passages), ids[0]).tolist(), 2000):
            read = stored.filter(passage_id__in=batch).values_list("passage_id", "vector")
            usable = {pk: packed for pk, packed in read if len(packed) == 2 * width}
            ids.append(np.fromiter(usable, np.int64))
            rows.append(np.frombuffer(b"".join(usable.values()), "<i2").reshape(-1, width))
        _matrices[model] = Matrix(np.concatenate(ids), np.concatenate(rows), database, count, newest)
        return _matrices[model]
