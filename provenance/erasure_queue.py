"""Erasing in short transactions. What is left to do is stored, so an interrupted erasure finishes later."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from provenance.batches import in_batches
from provenance.models import Erasure, ErasureBatch
from provenance.runtime.jobs import Queue, claim, job, lease_end
from provenance.vault.export import erase_from_vaults

SECONDS_PER_JOB = 20
_LOCK_WAS_REFUSED = ("55P03", "40P01")  # PostgreSQL's codes for a lock timeout and a deadlock


@dataclass(frozen=True)
class Eraser:
    """Erases one kind of row. It must be safe to run on rows that are erased already."""

    name: str  # stored with each batch
    size: int
    run: Callable[[list[Any], str], None]  # takes the ids and the actor


Doomed = Mapping[Eraser, Iterable[Any]]  # ids, by what erases them

_ERASERS: dict[str, Eraser] = {}
_running: ContextVar[Erasure | None] = ContextVar("erasure", default=None)


def eraser(*, size: int) -> Callable[[Callable[[list[Any], str], None]], Eraser]:
    def register(run: Callable[[list[Any], str], None]) -> Eraser:
        _ERASERS[run.__name__] = Eraser(run.__name__, size, run)
        return _ERASERS[run.__name__]

    return register


def erase(rows: Doomed, *, actor: str, seconds: float = math.inf) -> bool:
    """Returns whether it finished within `seconds`. If not, a worker does the rest.

    Called by an eraser, it adds to the erasure that is running.
    """
    if erasure := _running.get():
        _add(erasure, rows)
        return False
    with transaction.atomic():
        erasure = Erasure.objects.create(actor=actor, due_at=lease_end())
        _add(erasure, rows)
    return _work(erasure, seconds)


@job(Queue.FETCH, rows=Erasure.objects.all)
def finish_erasure(erasure_id: int) -> None:
    if claim(Erasure.objects.all(), erasure_id):
        for erasure in Erasure.objects.filter(pk=erasure_id):
            _work(erasure, SECONDS_PER_JOB)


def finish_all() -> int:
    """Finishes every erasure now. If a worker is on one too, the two take turns."""
    return sum(_work(erasure, math.inf) for erasure in Erasure.objects.order_by("pk"))


def under_way() -> int:
    return ErasureBatch.objects.values("erasure").distinct().count()


def _add(erasure: Erasure, rows: Doomed) -> None:
    batches = [
        ErasureBatch(
            erasure=erasure, kind=kind.name, ids=[pk if type(pk) is int else str(pk) for pk in batch]
        )
        for kind, ids in rows.items()
        for batch in in_batches(ids, kind.size)
    ]
    ErasureBatch.objects.bulk_create(batches)


def _work(erasure: Erasure, seconds: float) -> bool:
    row, deadline = Erasure.objects.filter(pk=erasure.pk), time.monotonic() + seconds
    while erasure.batches.exists():
        if (started := time.monotonic()) > deadline:
            row.update(due_at=timezone.now())
            finish_erasure.enqueue(erasure.pk)
            return False
        try:
            _erase_a_batch(erasure)
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", "") not in _LOCK_WAS_REFUSED:
                raise
        time.sleep(min((time.monotonic() - started) / 2, 0.2))  # SQLite has one writer, and chat needs turns
    if _empty_write_ahead_log():
        row.delete()
    else:
        row.update(due_at=timezone.now() + timedelta(seconds=30))
    transaction.on_commit(erase_from_vaults)
    return True


@transaction.atomic
def _erase_a_batch(erasure: Erasure) -> None:
    if connection.vendor == "postgresql":
        # Erasure reaches every table, so no one order of locks suits both imports and answers. It gives way
        # instead, well before the server would look for a deadlock, and tries the batch again.
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = '100ms'")
    Erasure.objects.filter(pk=erasure.pk).update(due_at=lease_end())  # which locks it, too
    if batch := erasure.batches.first():
        token = _running.set(erasure)
        try:
            _ERASERS[batch.kind].run(batch.ids, erasure.actor)
        finally:
            _running.reset(token)
        batch.delete()


def _empty_write_ahead_log() -> bool:
    """SQLite's log holds the old text. Writers wait while it is emptied, so it waits for no long reader."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    with connection.cursor() as cursor:
        patience = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the copying, which holds nobody up
        cursor.execute("PRAGMA busy_timeout=500")
        try:
            return not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout={patience}")
