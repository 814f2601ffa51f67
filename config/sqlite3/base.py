"""SQLite has one write lock for everyone. This passes it on promptly, and holds it for no disk.

- A transaction waits on a file lock, and is woken the moment that its turn comes. SQLite's own wait is a
  sleep of up to 100 ms between tries, in which later writers overtake.
- A commit is flushed to disk after the turn has been passed on, and before the commit returns. So it is as
  durable as SQLite's own, and writers wait for the disk side by side.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.db.backends.sqlite3 import base

FULL = 2


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: IO[bytes] | None = None
    _flushes = True

    def init_connection_state(self) -> None:
        super().init_connection_state()
        modes = [
            self.connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("journal_mode", "synchronous")
        ]
        self._takes_turns = modes == ["wal", FULL]  # not so in memory, or in a scratch database

    @contextmanager
    def unflushed_turn(self) -> Iterator[None]:
        """See `provenance.runtime.durability`."""
        if self.in_atomic_block:
            yield
            return
        self._flushes = False
        try:
            self._take_turn()
            yield
        finally:
            self._flushes = True
            self._end_turn()

    def _start_transaction_under_autocommit(self) -> None:
        try:
            self._take_turn()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def _commit(self) -> None:
        must_flush = self._turn and self._flushes
        super()._commit()  # type: ignore[misc]
        self._end_turn()
        if must_flush:
            # SQLite keeps no lock on this file, so closing it drops none.
            with open(f"{self.settings_dict['NAME']}-wal", "rb") as log:
                os.fsync(log)

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _close(self) -> None:
        try:
            self._end_turn()
        finally:
            super()._close()  # type: ignore[misc]

    def _take_turn(self) -> None:
        self.ensure_connection()
        if self._turn or not self._takes_turns:
            return
        self.connection.execute("PRAGMA synchronous=NORMAL")
        self._turn = open(f"{self.settings_dict['NAME']}-turn", "ab")  # noqa: SIM115
        fcntl.flock(self._turn, fcntl.LOCK_EX)

    def _end_turn(self) -> None:
        if self._turn:
            self._turn.close()
            self._turn = None
            if not self.connection.in_transaction:
                self.connection.execute("PRAGMA synchronous=FULL")  # for writes outside a transaction
