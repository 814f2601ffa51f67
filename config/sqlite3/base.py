"""A transaction waits for its turn on a file lock, and is woken the moment that the turn comes.

SQLite's own wait is a sleep of up to 100 ms between tries, in which later writers overtake.
"""

import fcntl
from typing import IO

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: IO[bytes] | None = None

    def _start_transaction_under_autocommit(self) -> None:
        if not self.is_in_memory_db():
            self._turn = open(f"{self.settings_dict['NAME']}-turn", "ab")  # noqa: SIM115
        try:
            if self._turn:
                fcntl.flock(self._turn, fcntl.LOCK_EX)
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._end_turn()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._turn:
            self._turn.close()
            self._turn = None
