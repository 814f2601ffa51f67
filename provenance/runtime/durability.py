from contextlib import AbstractContextManager, nullcontext

from django.db import connection


def may_be_lost() -> AbstractContextManager[None]:
    """Around a few quick writes that a power cut may undo, because the work would just be done again.

    On SQLite it does not wait for the disk. The next commit that does takes it along, and a killed process
    loses nothing.
    """
    return getattr(connection, "unflushed_turn", nullcontext)()
