"""Tells the broker about due rows from a thread of its own, so that no request ever waits for the broker."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Full, Queue
from typing import Any

from provenance.runtime.jobs import Job

logger = logging.getLogger(__name__)

MAX_UNSENT = 1000
PAUSE_AFTER_FAILURE = 2.0


class Publisher:
    """A receiver for `job_enqueued`. It may drop a message, because the next sweep finds the row."""

    def __init__(self, publish: Callable[[Job, Any], None]) -> None:
        self._publish = publish
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._unsent: Queue[tuple[Job, Any]] = Queue(MAX_UNSENT)
        self._started = threading.Lock()

    def __call__(self, job: Job, row_id: Any, **_: Any) -> None:
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._run, name="publisher", daemon=True).start()
        with suppress(Full):
            self._unsent.put_nowait((job, row_id))

    def _run(self) -> None:
        paused_until = 0.0
        while True:
            job, row_id = self._unsent.get()
            if time.monotonic() < paused_until:
                continue
            try:
                self._publish(job, row_id)
            except Exception as error:
                logger.warning("The broker cannot be reached, so work waits for a sweep: %s", error)
                paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
