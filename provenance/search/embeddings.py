"""Passages by meaning. Their vectors are made after the import, never inside its transaction."""

import threading
import time
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from provenance.kinds import Kind
from provenance.models import Embedding, Passage
from provenance.runtime.jobs import Queue, chore
from provenance.search import neural

_BATCH = 16
# So many are embedded on the spot, so that a small corpus needs no worker. More are left to the chore.
_CATCH_UP = 1500
_NEAREST = 200

_embedding = threading.Lock()
_matrix: tuple[Any, list[int], Any] = (None, [], None)


def embed_missing(seconds: float = float("inf")) -> None:
    """Embeds the passages that have no vector from the current model, for about this long at most."""
    deadline = time.monotonic() + seconds
    while settings.COUNTERFOIL_MODELS and time.monotonic() < deadline:
        with _embedding:
            rows = list(_missing().values_list("pk", "source__title", "heading", "text")[:_BATCH])
            if not rows:
                return
            vectors = neural.embed([neural.passage_text(*row[1:]) for row in rows])
            _store({row[0]: vector.tobytes() for row, vector in zip(rows, vectors, strict=True)})


@chore(Queue.FETCH, every=timedelta(seconds=30))
def embed_new_passages() -> None:
    embed_missing(seconds=25)


def nearest(question: str, kinds: Collection[Kind], limit: int) -> dict[int, float]:
    """The ids of the passages of these kinds that are closest in meaning, with their cosines."""
    if 0 < _missing()[: _CATCH_UP + 1].count() <= _CATCH_UP:
        embed_missing()
    ids, vectors = _vectors()
    if not ids:
        return {}
    cosines = vectors @ neural.embed([question])[0]
    close = {ids[place]: float(cosines[place]) for place in (-cosines).argsort()[:_NEAREST]}
    allowed = Passage.objects.filter(pk__in=close, source__kind__in=kinds).values_list("pk", flat=True)
    return {pk: close[pk] for pk in sorted(allowed, key=lambda pk: -close[pk])[:limit]}


def _missing() -> QuerySet[Passage]:
    return Passage.objects.exclude(embedding__model=settings.COUNTERFOIL_EMBEDDING_MODEL)


@transaction.atomic
def _store(vectors: dict[int, bytes]) -> None:
    # A passage may have been removed, or embedded by another process, while the model ran.
    alive = list(Passage.objects.select_for_update().filter(pk__in=vectors).order_by("pk").only("pk"))
    Embedding.objects.filter(passage__in=alive).delete()
    Embedding.objects.bulk_create(
        Embedding(passage=each, model=settings.COUNTERFOIL_EMBEDDING_MODEL, vector=vectors[each.pk])
        for each in alive
    )


def _vectors() -> tuple[list[int], Any]:
    """Held in memory, and read again when a vector has been added. `nearest` drops removed passages."""
    import numpy

    global _matrix
    stored = Embedding.objects.filter(model=settings.COUNTERFOIL_EMBEDDING_MODEL)
    newest = stored.values_list("pk", "passage_id", "vector").last()
    if newest is None:
        return [], None
    if _matrix[0] != newest:
        rows = list(stored.values_list("passage_id", "vector"))
        joined = numpy.frombuffer(b"".join(vector for _, vector in rows), dtype="float32")
        _matrix = newest, [pk for pk, _ in rows], joined.reshape(len(rows), -1)
    return _matrix[1:]
