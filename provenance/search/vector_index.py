"""Vectors searched inside PostgreSQL, where it has pgvector.

Whether it has is up to the server and can change, so no migration holds this. A generated column follows
the stored vectors by itself, and each model has an HNSW index on it.
"""

import logging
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
_LEAST_LOOKED_AT, _MOST_LOOKED_AT = 100, 1000

# Version 0.8 brought the scan that goes on until enough rows have passed a filter.
_IS_OFFERED = """
    SELECT 1 FROM pg_available_extensions WHERE name = 'vector'
    AND string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0,8}'"""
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
_BY_INDEX = """
    SET LOCAL enable_sort = off; SET LOCAL jit = off; SET LOCAL hnsw.ef_search = %s;
    SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.max_scan_tuples = 2000"""


def install(**_: Any) -> None:
    """After each `migrate`."""
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        columns = {name for (name,) in cursor.execute(_COLUMNS).fetchall()}
        if "stored_at" in columns and "near" not in columns and cursor.execute(_IS_OFFERED).fetchone():
            try:
                with transaction.atomic():
                    cursor.execute(_INSTALL)
            except DatabaseError as error:
                logger.warning(
                    "pgvector is not used, so each worker holds the vectors in memory. "
                    "Have a superuser run CREATE EXTENSION vector, and migrate again. (%s)",
                    str(error).partition("\n")[0],
                )


def build(model: str) -> None:
    """Makes the model's index, once a stored vector shows how wide it has to be, and drops any other."""
    if connection.vendor != "postgresql" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        if not cursor.execute(_STATE, ["none"]).fetchone()[0]:
            return
        newest = Embedding.objects.filter(model=model).exclude(vector=b"").order_by("-stored_at")
        width = len(newest.values_list("vector", flat=True).first() or b"") // 2
        name, indexes = _index_name(model, width), dict(cursor.execute(_INDEXES).fetchall())
        if indexes.get(name) or not 0 < width <= _WIDEST_INDEXED:
            return
        try:
            for other in indexes:
                cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {other}")
            cursor.execute(
                f"CREATE INDEX CONCURRENTLY {name} ON provenance_embedding "
                f"USING hnsw ((near::halfvec({width})) halfvec_ip_ops) "
                f"WHERE model = %s AND vector_dims(near) = {width}",
                [model],
            )
        except DatabaseError as error:
            logger.warning("Vectors are searched without an index: %s", str(error).partition("\n")[0])


def nearest(
    model: str, vector: np.ndarray, selection: Selection, limit: int, also: Collection[int]
) -> dict[int, float] | None:
    """None where there is no pgvector."""
    if connection.vendor != "postgresql":
        return None
    with connection.cursor() as cursor:
        is_installed, is_indexed = cursor.execute(_STATE, [_index_name(model, len(vector))]).fetchone()
    if not is_installed:
        return None
    best: list[tuple[int, float]] = []
    if is_indexed and limit:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_BY_INDEX, [min(max(2 * limit, _LEAST_LOOKED_AT), _MOST_LOOKED_AT)])
            best = list(_allowed(_distances(model, vector, "indexed"), selection)[:limit])
            transaction.set_rollback(True)  # ends the settings, even inside another transaction
    exact = _distances(model, vector, "exact")
    if len(best) < limit:  # few are allowed, or the index's walk ended among those that are not
        best = list(_allowed(exact, selection)[:limit])
    best.sort(key=lambda row: row[1])
    others = exact.filter(passage_id__in=set(also) - dict(best).keys())
    return {pk: -distance for pk, distance in [*best, *others]}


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


def _allowed(distances: QuerySet[Any, Any], selection: Selection) -> QuerySet[Any, Any]:
    return distances.filter(selection.q("passage__source__")).order_by("distance")


def _index_name(model: str, width: int) -> str:
    return f"embedding_near_{sha256(model)[:12]}_{width}"
