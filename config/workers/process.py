"""The workers' own processes under `serve`.

An interpreter uses one core. Inside the web process, a worker that holds SQLite's write lock would compete
with every poll for it; slower answers would bring more polls, and under load the server would never recover.
"""

import itertools
import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import django
from django.conf import settings

from config.workers.interpreter import tune_interpreter
from provenance.runtime.children import child_command, child_environment
from provenance.runtime.jobs import JOBS, Job, Queue, job_enqueued

logger = logging.getLogger(__name__)

KEEPS_TIME = "--keeps-time"
STOP = "stop\n"
STOP_SECONDS = 9.0
RESTART_SECONDS = 1.0


class WorkerProcesses:
    """Keeps them running for as long as the `with` block lasts, and tells them of new work.

    They take turns at drafting. The first also does all other work, and the sweeps.
    """

    def __enter__(self) -> None:
        self._children = [_Child(KEEPS_TIME)]
        self._children += [_Child() for _ in range(settings.COUNTERFOIL_WORKER_PROCESSES - 1)]
        self._in_turn = itertools.cycle(self._children)
        job_enqueued.connect(self._on_enqueued)

    def __exit__(self, *error: object) -> None:
        job_enqueued.disconnect(self._on_enqueued)
        for child in self._children:
            child.ask_to_stop()
        deadline = time.monotonic() + STOP_SECONDS
        for child in self._children:
            child.end_by(deadline)

    def _on_enqueued(self, job: Job, row_id: Any, **_: Any) -> None:
        child = next(self._in_turn) if job.queue == Queue.DRAFT else self._children[0]
        child.tell(json.dumps([job.name, row_id], default=str) + "\n")


class _Child:
    def __init__(self, *arguments: str) -> None:
        self._command = child_command(__name__, *arguments)
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._process = self._start()
        threading.Thread(target=self._restart_when_it_dies, name="workers", daemon=True).start()

    def tell(self, line: str) -> None:
        with self._lock, suppress(OSError):
            if self._process.stdin:
                self._process.stdin.write(line.encode())

    def ask_to_stop(self) -> None:
        with self._lock:
            self._stopping.set()
        self.tell(STOP)

    def end_by(self, deadline: float) -> None:
        try:
            self._process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(self._command, stdin=subprocess.PIPE, bufsize=0, env=child_environment())
        if process.stdin and os.name == "posix":
            os.set_blocking(process.stdin.fileno(), False)  # a request never waits: the sweep finds the row
        return process

    def _restart_when_it_dies(self) -> None:
        while True:
            status = self._process.wait()
            self._stopping.wait(RESTART_SECONDS)
            with self._lock:
                if self._stopping.is_set():
                    return
                logger.error("A worker process ended with status %s, and is started again.", status)
                self._process = self._start()


def main() -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.SIG_IGN)  # the server hears them too, and says when to stop
    django.setup()
    from config.workers.threads import ThreadWorkers

    tune_interpreter()
    with ThreadWorkers(keeps_time=KEEPS_TIME in sys.argv):
        for line in sys.stdin:
            if line == STOP:
                break
            name, row_id = json.loads(line)
            job = JOBS[name]
            job_enqueued.send(Job, job=job, row_id=job.model._meta.pk.to_python(row_id))
        else:
            os._exit(1)  # the server was killed; the next one does this work when its leases end


if __name__ == "__main__":
    main()
