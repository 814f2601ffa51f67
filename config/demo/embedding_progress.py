"""Tells the terminal how far the server's workers have come with embedding."""

import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from provenance.search.embeddings import notice

_PAUSE_SECONDS = 5


def watch_embedding(say: Callable[[str], None]) -> None:
    if settings.COUNTERFOIL_EMBEDDINGS:
        threading.Thread(target=_watch, args=(say,), name="embedding-progress", daemon=True).start()


def _watch(say: Callable[[str], None]) -> None:
    said = ""
    while current := notice():
        if current != said:
            say(said := current)
        time.sleep(_PAUSE_SECONDS)
    if said:
        say("Search by meaning is ready.")
    connection.close()
