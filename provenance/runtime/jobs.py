"""Background work. Rows are the queue: a message only says "look now", and a sweep finds what is due.

This module knows no broker. `config` listens to `job_enqueued` and runs the work in Celery or in threads.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Model, QuerySet
from django.dispatch import Signal
from django.utils import timezone

job_enqueued = Signal()  # sent after commit, with `job` and `row_id`

SWEEP_BATCH = 200


class Queue(StrEnum):
    FETCH = "fetch"
    DRAFT = "draft"
    CHECK = "check"
    SEND = "send"


@dataclass(frozen=True)
class Job:
    """Work on one row. `rows` are those it may work on; each is due once its `due_at` has passed."""

    name: str
    queue: Queue
    run: Callable[[Any], None]
    rows: Callable[[], QuerySet[Any]]

    def __call__(self, row_id: Any) -> None:
        self.run(row_id)

    @cached_property
    def model(self) -> type[Model]:
        return self.rows().model

    def waiting(self) -> QuerySet[Any]:
        return self.rows().filter(due_at__lte=timezone.now()).order_by("due_at")

    def due(self) -> list[Any]:
        return list(self.waiting().values_list("pk", flat=True)[:SWEEP_BATCH])

    def enqueue(self, row_id: Any) -> None:
        # Robust, because a broker that is down must not fail the request: the sweep finds the row.
        transaction.on_commit(lambda: job_enqueued.send(Job, job=self, row_id=row_id), robust=True)


@dataclass(frozen=True)
class Chore:
    """Work that belongs to no row and runs on a timer. It must be safe to run twice at once."""

    name: str
    queue: Queue
    run: Callable[[], None]
    every: timedelta

    def __call__(self) -> None:
        self.run()


JOBS: dict[str, Job] = {}
CHORES: dict[str, Chore] = {}


def job(queue: Queue, *, rows: Callable[[], QuerySet[Any]]) -> Callable[[Callable[[Any], None]], Job]:
    def register(run: Callable[[Any], None]) -> Job:
        JOBS[run.__name__] = Job(run.__name__, queue, run, rows)
        return JOBS[run.__name__]

    return register


def chore(queue: Queue, *, every: timedelta) -> Callable[[Callable[[], None]], Chore]:
    def register(run: Callable[[], None]) -> Chore:
        CHORES[run.__name__] = Chore(run.__name__, queue, run, every)
        return CHORES[run.__name__]

    return register


def lease_end() -> datetime:
    """The `due_at` for a row that this process is about to work on."""
    return timezone.now() + timedelta(seconds=settings.COUNTERFOIL_LEASE)


def claim(rows: QuerySet[Any], row_id: Any) -> datetime | None:
    """Takes a due row by moving its `due_at` one lease ahead, so a dead worker's row comes due again.

    Returns the new `due_at`, which shows later whether the claim is still ours, or None if it was not due.
    """
    until, due = lease_end(), rows.filter(pk=row_id, due_at__lte=timezone.now())
    return until if due.update(due_at=until) else None


def drain(queues: Iterable[Queue] = Queue) -> None:
    """Runs due jobs in this process until none is left."""
    jobs = [each for each in JOBS.values() if each.queue in set(queues)]
    while due := [(each, row_id) for each in jobs for row_id in each.due()]:
        for each, row_id in due:
            each(row_id)
