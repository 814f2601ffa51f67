"""Lets a restarted server take back its rows at once, instead of waiting for their leases to end.

Each server notes its leases in a file, under a lock that the system drops when the process dies. A lease is
a time to the microsecond, so it names exactly the dead server's rows, and none that a live process holds.
"""

import threading
from collections import deque
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.utils import timezone
from filelock import FileLock, Timeout

from provenance.runtime.jobs import JOBS, lease_taken

# Older leases are dropped from the file. Should one still be held, it ends in the ordinary way.
KEPT_LEASES = 5000


class LeaseJournal:
    def __init__(self) -> None:
        self._path = _folder() / f"{uuid4().hex}.leases"
        self._alive = FileLock(self._path.with_suffix(".lock"), thread_local=False)
        self._writing = threading.Lock()
        self._recent: deque[str] = deque(maxlen=KEPT_LEASES)
        self._lines = 0

    def open(self) -> None:
        self._alive.acquire()
        self._file = self._path.open("a", buffering=1)
        lease_taken.connect(self._note)

    def close(self) -> None:
        """Call it only when no job is running any more."""
        lease_taken.disconnect(self._note)
        self._file.close()
        self._alive.release()

    def _note(self, until: datetime, **_: Any) -> None:
        line = f"{until.isoformat()}\n"
        with self._writing:
            if self._lines >= 2 * KEPT_LEASES:
                self._file.truncate(0)
                self._file.writelines(self._recent)
                self._lines = len(self._recent)
            self._recent.append(line)
            self._file.write(line)
            self._lines += 1


def release_leases_of_dead_servers() -> None:
    for journal in _folder().glob("*.leases"):
        lock = journal.with_suffix(".lock")
        try:
            with FileLock(lock, blocking=False):
                if journal.exists():
                    _release(set(journal.read_text(errors="replace").split()))
                    journal.unlink()
        except Timeout:
            continue
        lock.unlink(missing_ok=True)


def _release(leases: set[str]) -> None:
    now = timezone.now()
    for job in JOBS.values():
        for row_id, until in list(job.rows().filter(due_at__gt=now).values_list("pk", "due_at")):
            if until.isoformat() in leases:
                job.rows().filter(pk=row_id, due_at=until).update(due_at=now)


def _folder() -> Path:
    folder = settings.COUNTERFOIL_DATA_DIR / "run"
    folder.mkdir(exist_ok=True)
    return folder
