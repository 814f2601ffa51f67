"""Storing passages' vectors, and finding the nearest."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from django.db import transaction

from provenance.models import Embedding, Passage
from provenance.scope import Selection
from provenance.search import vector_index, vector_matrix
from provenance.search.encoders import Encoder, passage_text

READ = ("source__title", "heading", "text")  # the arguments of `passage_text`


def nearest(
    model: Encoder, vector: np.ndarray, selection: Selection, limit: int, also: Collection[int] = ()
) -> dict[int, float]:
    """Cosines by passage: the nearest allowed ones, best first, then those in `also` that this model read."""
    if not selection.kinds:
        return {}
    found = vector_index.nearest(model.name, vector, selection, limit, also)
    return vector_matrix.nearest(model.name, vector, selection, limit, also) if found is None else found


@transaction.atomic
def store(model: str, vectors: Mapping[int, np.ndarray | None]) -> None:
    """By passage. None records that the model cannot read it."""
    # A passage may have been removed, or embedded by another process, while the model ran.
    passages = Passage.objects.select_for_update().filter(pk__in=vectors).order_by("pk")
    alive = list(passages.values_list("pk", flat=True))
    Embedding.objects.filter(passage__in=alive).delete()
    Embedding.objects.bulk_create(
        Embedding(passage_id=pk, model=model, vector=_packed(vectors[pk])) for pk in alive
    )


@contextmanager
def kept(source_ids: Collection[int]) -> Iterator[None]:
    """Wraps the replacing of these sources' passages, so that an unchanged one keeps its vector."""
    passages = Passage.objects.filter(source_id__in=source_ids)
    # By the capture's title, because the source may have its new one already.
    embedded = passages.filter(embedding__isnull=False).values_list(
        "embedding__model", "embedding__vector", "capture__title", "heading", "text"
    )
    before = {passage_text(*parts): (model, bytes(vector)) for model, vector, *parts in embedded}
    yield
    if before:
        after = {pk: passage_text(*parts) for pk, *parts in passages.values_list("pk", *READ)}
        unchanged = [
            Embedding(passage_id=pk, model=before[text][0], vector=before[text][1])
            for pk, text in after.items()
            if text in before
        ]
        Embedding.objects.bulk_create(unchanged, ignore_conflicts=True)  # a worker may have been quicker


def _packed(vector: np.ndarray | None) -> bytes:
    return b"" if vector is None else np.rint(vector * vector_matrix.SCALE).astype("<i2").tobytes()
