"""The workers' own process under `serve`.

Inside the web process, a worker that holds SQLite's write lock competes with every poll for the interpreter.
Slower answers then bring more polls, and under load the server never recovers.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import django

from provenance.runtime.children import child_command, child_environment
from provenance.runtime.jobs import JOBS, Job, job_enqueued

logger = logging.getLogger(__name__)

STOP = "stop\n"
STOP_SECONDS = 9.0
RESTART_SECONDS = 1.0


class WorkerProcess:
    """Keeps the process running for as long as the `with` block lasts, and tells it of new work."""

    def __enter__(self) -> None:
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._child = self._start()
        job_enqueued.connect(self._on_enqueued)
        threading.Thread(target=self._restart_when_it_dies, name="workers", daemon=True).start()

    def __exit__(self, *error: object) -> None:
        job_enqueued.disconnect(self._on_enqueued)
        with self._lock:
            self._stopping.set()
        self._tell(STOP)
        try:
            self._child.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        child = subprocess.Popen(
            child_command(__name__),
            stdin=subprocess.PIPE,
            bufsize=0,
            env=child_environment(),
        )
        if child.stdin and os.name == "posix":
            os.set_blocking(child.stdin.fileno(), False)  # a request never waits: the sweep finds the row
        return child

    def _restart_when_it_dies(self) -> None:
        while True:
            status = self._child.wait()
            self._stopping.wait(RESTART_SECONDS)
            with self._lock:
                if self._stopping.is_set():
                    return
                logger.error("The workers' process ended with status %s, and is started again.", status)
                self._child = self._start()

    def _on_enqueued(self, job: Job, row_id: Any, **_: Any) -> None:
        self._tell(json.dumps([job.name, row_id], default=str) + "\n")

    def _tell(self, line: str) -> None:
        with self._lock, suppress(OSError):
            if self._child.stdin:
                self._child.stdin.write(line.encode())


def main() -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.SIG_IGN)  # the server hears them too, and says when to stop
    django.setup()
    from config.workers.threads import ThreadWorkers

    with ThreadWorkers():
        for line in sys.stdin:
            if line == STOP:
                return
            name, row_id = json.loads(line)
            job = JOBS[name]
            job.enqueue(job.rows().model._meta.pk.to_python(row_id))
        os._exit(1)  # the server was killed; the next one takes up this work


if __name__ == "__main__":
    main()
