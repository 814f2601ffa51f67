"""SQLite has one write lock. This makes the threads of a process queue for it.

SQLite's own wait sleeps longer after each try, up to 100 ms. With many threads, newcomers then overtake
those that have waited longest, which time out although no writer is stuck.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
_first_in_line = threading.Lock()
_retry_seconds = 0.002


def give_way() -> None:
    """Makes this process try half as often as others, which then get the lock first when it is scarce."""
    global _retry_seconds
    _retry_seconds = 0.004


def queue_writers(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """A receiver for `connection_created`, which is sent again after each reconnection."""
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    database: sqlite3.Connection = context["connection"].connection
    if database.in_transaction or many or not sql.lstrip().startswith(_WRITES):
        return execute(sql, params, many, context)
    patience = context["connection"].settings_dict["OPTIONS"].get("timeout", 5)
    deadline = time.monotonic() + patience
    if not _first_in_line.acquire(timeout=patience):
        raise OperationalError("database is locked")
    try:
        database.execute("PRAGMA busy_timeout=0")
        while True:
            try:
                return execute(sql, params, many, context)
            except OperationalError as error:
                is_busy = getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                if not is_busy or time.monotonic() > deadline:
                    raise
            time.sleep(_retry_seconds)
    finally:
        _first_in_line.release()
        database.execute(f"PRAGMA busy_timeout={patience * 1000:.0f}")
