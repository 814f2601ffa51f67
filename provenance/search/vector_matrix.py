"""Vectors in this process's memory, kept in step with the stored ones."""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import simsimd
from django.db import connection
from django.db.models import Count, Max, QuerySet, Sum

from provenance.models import Embedding, Passage
from provenance.scope import Selection

SCALE = 32767
_CHUNK = 2000
_RECOUNT_SECONDS = 10
_SPARE = 4  # so many times the wanted number are looked at, since some may not be allowed


class Stamp(NamedTuple):
    """Differs whenever a vector has been added, replaced or removed."""

    newest: datetime | None = None
    rows: int = 0
    id_sum: int = 0


@dataclass(frozen=True)
class Matrix:
    """Searches read it without a lock, so a row that it covers is never written again."""

    database: str
    width: int
    stamp: Stamp = field(default_factory=Stamp)
    places: dict[int, int] = field(default_factory=dict)  # by passage; -1 for one without a vector
    ids: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # by place; -1 once removed
    buffer: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float16))  # with room to grow


_matrices: dict[str, Matrix] = {}  # by model
_counted_at: dict[str, float] = {}
_updating = threading.Lock()
_crowded: dict[Selection, bool] = {}  # only chooses between two ways to the same result


def nearest(
    model: str, vector: np.ndarray, selection: Selection, limit: int, also: Collection[int]
) -> dict[int, float]:
    matrix = _current(model, len(vector))
    if not len(matrix.ids):
        return {}
    # Half precision halves the memory and the time, but NumPy is slow at it. This also keeps to one thread.
    rows, question = matrix.buffer[: len(matrix.ids)], vector.astype(np.float16)
    cosines = np.asarray(simsimd.dot(rows, question)).reshape(-1)
    best = _best_allowed(matrix.ids, cosines, selection, limit) if limit else []
    others = [place for pk in also if (place := matrix.places.get(pk, -1)) >= 0]
    return {int(matrix.ids[place]): float(cosines[place]) for place in [*best, *others]}


def _best_allowed(ids: np.ndarray, cosines: np.ndarray, selection: Selection, limit: int) -> list[int]:
    """The database says what is allowed: of the nearest few when that is enough, and otherwise of all."""
    allowed = Passage.objects.filter(selection.q("source__")).values_list("pk", flat=True)
    close = _highest(cosines, limit * _SPARE)
    if not _crowded.get(selection):
        kept = close[np.isin(ids[close], list(allowed.filter(pk__in=ids[close].tolist())))]
        if len(kept) >= limit or len(close) == len(ids):
            return kept[:limit].tolist()
    places = np.flatnonzero(np.isin(ids, list(allowed)))
    _crowded[selection] = len(places) * _SPARE < len(ids)
    return places[_highest(cosines[places], limit)].tolist()


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    places = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return places[np.argsort(-values[places], kind="stable")]


def _current(model: str, width: int) -> Matrix:
    """Counting takes longer than searching, so it waits for a newer vector or for a while.

    A removed vector that lingers is harmless, because the database has the last word on what is allowed.
    """
    stored = Embedding.objects.filter(model=model)
    newest = stored.order_by("-stored_at").values_list("stored_at", flat=True).first()
    with _updating:
        matrix = _matrices.get(model)
        database = str(connection.settings_dict["NAME"])  # measuring goes from one to another
        if matrix is None or (matrix.database, matrix.width) != (database, width):
            matrix = Matrix(database, width, buffer=np.empty((0, width), np.float16))
        if newest != matrix.stamp.newest or time.monotonic() - _counted_at.get(model, 0) > _RECOUNT_SECONDS:
            totals = stored.aggregate(
                newest=Max("stored_at"), rows=Count("*"), id_sum=Sum("passage_id", default=0)
            )
            stamp, _counted_at[model] = Stamp(**totals), time.monotonic()
            if stamp != matrix.stamp:
                matrix = _updated(matrix, stored, stamp)
        _matrices[model] = matrix
        return matrix


def _updated(old: Matrix, stored: QuerySet[Embedding], stamp: Stamp) -> Matrix:
    places, ids, buffer = dict(old.places), old.ids.tolist(), old.buffer

    def drop(pk: int) -> None:
        if (place := places.pop(pk, -1)) >= 0:
            ids[place] = -1

    def add(rows: QuerySet[Any], expected: int) -> None:
        nonlocal buffer
        for pk, blob in rows.values_list("passage_id", "vector").iterator(_CHUNK):
            drop(pk)
            places[pk] = len(ids) if len(blob) == 2 * old.width else -1
            if places[pk] >= 0:
                if len(ids) == len(buffer):
                    grown = np.empty((max(expected, len(ids) * 5 // 4) + 64, old.width), np.float16)
                    grown[: len(ids)] = buffer
                    buffer = grown
                buffer[len(ids)] = np.frombuffer(blob, "<i2") / SCALE
                ids.append(pk)

    add(stored.filter(stored_at__gt=old.stamp.newest) if old.stamp.newest else stored, stamp.rows)
    if (len(places), sum(places)) != (stamp.rows, stamp.id_sum):  # removed, or committed out of order
        present = set(stored.values_list("passage_id", flat=True))
        for pk in places.keys() - present:
            drop(pk)
        late = iter(present - places.keys())
        while chunk := list(islice(late, _CHUNK)):
            add(stored.filter(passage_id__in=chunk), stamp.rows)
    by_place = np.array(ids, np.int64)
    if (by_place < 0).sum() * 8 > len(ids):
        buffer, by_place = buffer[: len(ids)][by_place >= 0], by_place[by_place >= 0]
        places.update((pk, place) for place, pk in enumerate(by_place.tolist()))
    return Matrix(old.database, old.width, stamp, places, by_place, buffer)
