"""Workers for an install with no broker. Each queue has threads of its own, so none can hold up another."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any

from django.conf import settings
from django.db import close_old_connections, connections

from config.logs import log_context
from config.workers.leases import LeaseJournal, release_leases_of_dead_servers
from provenance.runtime.jobs import CHORES, JOBS, Chore, Job, Queue, job_enqueued

logger = logging.getLogger(__name__)

OTHER_THREADS = 4  # for each queue but `draft`
# Threads that compute only slow each other down, and one of them may be holding SQLite's write lock. So a
# task runs alone for this long. One that takes longer is waiting for a service, and the next joins it.
HEAD_START_SECONDS = 0.1
SWEEP_SECONDS = 1.0
GRACE_SECONDS = 8.0  # within the ten that a container gets to stop

Task = tuple[Job, Any] | tuple[Chore]


class ThreadWorkers:
    """Runs jobs for as long as the `with` block lasts. With `keeps_time`, also the sweeps and the chores."""

    def __init__(self, *, keeps_time: bool = True) -> None:
        self._queues: dict[Queue, SimpleQueue[Task | None]] = {queue: SimpleQueue() for queue in Queue}
        self._waiting: set[Task] = set()
        self._running: Counter[Task] = Counter()
        self._bookkeeping = threading.Lock()
        self._stopping = threading.Event()
        self._journal = LeaseJournal()
        self._threads = [
            threading.Thread(target=self._dispatch, args=(queue,), name=queue, daemon=True) for queue in Queue
        ]
        if keeps_time:
            self._threads.append(threading.Thread(target=self._keep_time, name="sweep", daemon=True))

    def __enter__(self) -> None:
        self._journal.open()
        _survive("release_leases", release_leases_of_dead_servers)
        job_enqueued.connect(self._on_enqueued)
        for thread in self._threads:
            thread.start()

    def __exit__(self, *error: object) -> None:
        job_enqueued.disconnect(self._on_enqueued)
        self._stopping.set()
        for tasks in self._queues.values():
            tasks.put(None)
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        if any(thread.is_alive() for thread in self._threads):
            logger.warning("Stopping with work in progress. The next start takes it up again.")
        else:
            self._journal.close()

    def _on_enqueued(self, job: Job, row_id: Any, **_: Any) -> None:
        # Even while it runs: the row has changed since that run read it.
        self._submit((job, row_id), even_if_running=True)

    def _submit(self, task: Task, *, even_if_running: bool = False) -> None:
        with self._bookkeeping:
            if task not in self._waiting and (even_if_running or task not in self._running):
                self._waiting.add(task)
                self._queues[task[0].queue].put(task)

    def _dispatch(self, queue: Queue) -> None:
        limit = settings.COUNTERFOIL_DRAFT_THREADS if queue == Queue.DRAFT else OTHER_THREADS
        with ThreadPoolExecutor(limit, thread_name_prefix=queue) as threads:
            while (task := self._queues[queue].get()) and not self._stopping.is_set():
                wait([threads.submit(self._run, task)], HEAD_START_SECONDS)

    def _run(self, task: Task) -> None:
        if self._stopping.is_set():
            return
        with self._bookkeeping:
            self._waiting.remove(task)
            self._running[task] += 1
        _survive(task[0].name, *task)
        with self._bookkeeping:
            self._running -= Counter([task])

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
