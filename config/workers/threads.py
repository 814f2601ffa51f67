"""Workers for an install with no broker. Each queue has threads of its own, so none can hold up another."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings
from django.db import close_old_connections, connections

from config.logs import log_context
from provenance.runtime.jobs import CHORES, JOBS, Chore, Job, Queue, job_enqueued

logger = logging.getLogger(__name__)

OTHER_THREADS = 4  # for each queue but `draft`
SWEEP_SECONDS = 1.0
GRACE_SECONDS = 8.0  # within the ten that a container gets to stop

Task = tuple[Job, Any] | tuple[Chore]


class ThreadWorkers:
    """Runs jobs for as long as the `with` block lasts. With `keeps_time`, also the sweeps and the chores."""

    def __init__(self, *, keeps_time: bool = True) -> None:
        sizes = dict.fromkeys(Queue, OTHER_THREADS) | {Queue.DRAFT: settings.COUNTERFOIL_DRAFT_THREADS}
        self._pools = {queue: ThreadPoolExecutor(size, queue) for queue, size in sizes.items()}
        self._waiting: set[Task] = set()
        self._running: Counter[Task] = Counter()
        self._bookkeeping = threading.Condition()
        self._stopping = threading.Event()
        self._clock = threading.Thread(target=self._keep_time, name="sweep", daemon=True)
        self._keeps_time = keeps_time

    def __enter__(self) -> None:
        job_enqueued.connect(self._on_enqueued)
        if self._keeps_time:
            self._clock.start()

    def __exit__(self, *error: object) -> None:
        job_enqueued.disconnect(self._on_enqueued)
        with self._bookkeeping:
            self._stopping.set()
            is_idle = self._bookkeeping.wait_for(lambda: not self._running, GRACE_SECONDS)
        for pool in self._pools.values():
            pool.shutdown(wait=is_idle, cancel_futures=True)
        if not is_idle:
            logger.warning("Stopping with work in progress. It is done again when its lease ends.")
        if self._keeps_time:
            self._clock.join(GRACE_SECONDS)

    def _on_enqueued(self, job: Job, row_id: Any, **_: Any) -> None:
        # Even while it runs: the row has changed since that run read it.
        self._submit((job, row_id), even_if_running=True)

    def _submit(self, task: Task, *, even_if_running: bool = False) -> None:
        with self._bookkeeping:
            is_news = task not in self._waiting and (even_if_running or task not in self._running)
            if is_news and not self._stopping.is_set():
                self._waiting.add(task)
                self._pools[task[0].queue].submit(self._run, task)

    def _run(self, task: Task) -> None:
        with self._bookkeeping:
            if self._stopping.is_set():
                return
            self._waiting.remove(task)
            self._running[task] += 1
        _survive(task[0].name, *task)
        with self._bookkeeping:
            self._running -= Counter([task])
            self._bookkeeping.notify()

    def _keep_time(self) -> None:
        next_runs: dict[str, float] = {}
        while not self._stopping.is_set():
            _survive("sweep", self._sweep)
            for chore in list(CHORES.values()):
                if time.monotonic() >= next_runs.get(chore.name, 0):
                    next_runs[chore.name] = time.monotonic() + chore.every.total_seconds()
                    self._submit((chore,))
            self._stopping.wait(SWEEP_SECONDS)
        connections.close_all()

    def _sweep(self) -> None:
        for job in list(JOBS.values()):
            for row_id in job.due():
                self._submit((job, row_id))


def _survive(name: str, work: Callable[..., None], *arguments: Any) -> None:
    with log_context(job=name):
        try:
            close_old_connections()  # replaces a connection that was lost
            work(*arguments)
        except Exception:
            logger.exception("%s failed", " ".join(map(str, [name, *arguments])))
