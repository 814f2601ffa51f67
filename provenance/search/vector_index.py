"""Vectors searched inside PostgreSQL, where it has pgvector.

Whether it has is up to the server and can change, so no migration holds this. A generated column follows
the stored vectors by itself, and each model has an HNSW index on it.
"""

import logging
import re
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
from django.db import DatabaseError, connection, transaction
from django.db.models import FloatField, IntegerField, QuerySet
from django.db.models.expressions import RawSQL

from provenance.models import Embedding
from provenance.scope import Selection
from provenance.text.characters import sha256

logger = logging.getLogger(__name__)

_WIDEST_INDEXED = 4000  # pgvector's limit
_MOST_TRUSTED = 500  # half of the most that its index looks at

_OFFERED = """
    SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector'"""
_COLUMNS = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass('provenance_embedding')"
_INSTALL = """
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE OR REPLACE FUNCTION provenance_halfvec(packed bytea) RETURNS halfvec IMMUTABLE STRICT PARALLEL SAFE
    RETURN (
        SELECT array_agg(
            (((get_byte(packed, place + 1) # 128) - 128) * 256 + get_byte(packed, place)) / 32767::real
            ORDER BY place
        ) FROM generate_series(0, length(packed) - 2, 2) AS place
    )::halfvec;
    ALTER TABLE provenance_embedding
    ADD COLUMN IF NOT EXISTS near halfvec GENERATED ALWAYS AS (provenance_halfvec(vector)) STORED"""
_STATE = f"SELECT 'near' IN ({_COLUMNS}), to_regclass(%s) IS NOT NULL"
_INDEXES = """
    SELECT indexrelid::regclass::text, indisvalid FROM pg_index
    WHERE indrelid = 'provenance_embedding'::regclass AND indexrelid::regclass::text ~ '^embedding_near_'"""
# The planner's figures are stale after an import, and it would sort the whole table.
_BY_INDEX = "SET LOCAL enable_sort = off; SET LOCAL jit = off; SET LOCAL hnsw.ef_search = %s"

_not_built: set[str] = set()  # a try can take minutes, so each process makes one
# Databases without the column. Only `migrate` adds it, and the search in memory finds the same meanwhile.
_without_pgvector: set[str] = set()


def install(**_: Any) -> None:
    """After each `migrate`."""
    _without_pgvector.clear()
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        columns = {name for (name,) in cursor.execute(_COLUMNS).fetchall()}
        is_offered = any(has_half_precision(version) for (version,) in cursor.execute(_OFFERED).fetchall())
        if "stored_at" in columns and "near" not in columns and is_offered:
            try:
                with transaction.atomic():
                    cursor.execute(_INSTALL)
            except DatabaseError as error:
                logger.warning(
                    "pgvector is not used, so each worker holds the vectors in memory. "
                    "Have a superuser run CREATE EXTENSION vector, and migrate again. (%s)",
                    str(error).partition("\n")[0],
                )


def has_half_precision(version: str) -> bool:
    """A hosted database may add to pgvector's version, as in 0.8.0.google-3."""
    return [int(number) for number in re.findall("[0-9]+", version)[:2]] >= [0, 7]


def build(model: str, others: Collection[str] = ()) -> None:
    """Makes the model's index once a stored vector shows its width, and drops all but those of `others`."""
    if connection.vendor != "postgresql" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        if not cursor.execute(_STATE, ["none"]).fetchone()[0]:
            return
        newest = Embedding.objects.filter(model=model).exclude(vector=b"").order_by("-stored_at")
        width = len(newest.values_list("vector", flat=True).first() or b"") // 2
        name, indexes = _index_name(model, width), dict(cursor.execute(_INDEXES).fetchall())
        if indexes.get(name) or name in _not_built or not 0 < width <= _WIDEST_INDEXED:
            return
        try:
            # In parallel it needs more shared memory than a container has.
            cursor.execute("SET max_parallel_maintenance_workers = 0")
            kept = tuple(_index_name(other, "") for other in others if other != model)
            for index in indexes:
                if not index.startswith(kept):
                    cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index}")
            cursor.execute(
                f"CREATE INDEX CONCURRENTLY {name} ON provenance_embedding "
                f"USING hnsw ((near::halfvec({width})) halfvec_ip_ops) "
                f"WHERE model = %s AND vector_dims(near) = {width}",
                [model],
            )
            cursor.execute("ANALYZE provenance_source, provenance_passage, provenance_embedding")
        except DatabaseError as error:
            _not_built.add(name)
            logger.warning("Vectors are searched without an index: %s", str(error).partition("\n")[0])


def nearest(
    model: str, vector: np.ndarray, selection: Selection, limit: int, also: Collection[int]
) -> dict[int, float] | None:
    """None where there is no pgvector."""
    database = connection.settings_dict["NAME"]
    if connection.vendor != "postgresql" or database in _without_pgvector:
        return None
    with connection.cursor() as cursor:
        is_installed, is_indexed = cursor.execute(_STATE, [_index_name(model, len(vector))]).fetchone()
    if not is_installed:
        _without_pgvector.add(database)
        return None
    exact = _distances(model, vector, "exact")
    best = _by_index(_distances(model, vector, "indexed"), selection, limit) if is_indexed else None
    if best is None:
        best = dict(exact.filter(passage__source__in=selection.sources).order_by("distance")[:limit])
    best.update(exact.filter(passage_id__in=set(also) - best.keys()))
    return {pk: -distance for pk, distance in best.items()}


def _by_index(distances: QuerySet[Any, Any], selection: Selection, limit: int) -> dict[int, float] | None:
    """None when too few of the nearest are allowed.

    The index could filter as it walks, but then it misses many of the best. So it walks unfiltered, and only
    the nearer half of what it saw is trusted.
    """
    for count in sorted({min(max(3 * limit, 100), _MOST_TRUSTED), _MOST_TRUSTED}):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_BY_INDEX, [2 * count])
            close = dict(distances.order_by("distance")[:count])
            transaction.set_rollback(True)  # ends the settings, even inside another transaction
        kept = set(selection.passages(close))
        if len(kept) >= limit:
            return dict([row for row in close.items() if row[0] in kept][:limit])
        if len(close) < count or len(kept) * _MOST_TRUSTED < limit * count:
            break  # at this rate the longer walk would not find enough either
    return None


def _distances(model: str, vector: np.ndarray, how: Literal["indexed", "exact"]) -> QuerySet[Any, Any]:
    """Passages with their negative cosines. Only the cast to a width lets the index be used."""
    column = f"near::halfvec({len(vector)})" if how == "indexed" else "near"
    numbers = ",".join(f"{number:.5f}" for number in vector.tolist())
    return (
        Embedding.objects.alias(width=RawSQL("vector_dims(near)", [], IntegerField()))
        .filter(model=model, width=len(vector))
        .annotate(distance=RawSQL(f"{column} <#> %s::halfvec", [f"[{numbers}]"], FloatField()))
        .values_list("passage_id", "distance")
    )


def _index_name(model: str, width: int | str) -> str:
    return f"embedding_near_{sha256(model)[:12]}_{width}"
