"""A throwaway database, so that measuring never reads or changes the real one."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from provenance.ingest.files import ingest_path
from provenance.kinds import Kind
from provenance.models import Source
from provenance.runtime.errors import Refused

# Where a corpus folder's files count as published. Labels name them by their path in the folder.
CORPUS_URL = "https://corpus.example/"


@contextmanager
def scratch_database() -> Iterator[None]:
    """Within it, this thread's queries go to a new, migrated SQLite file."""
    real = connections[DEFAULT_DB_ALIAS]
    with (
        tempfile.TemporaryDirectory(prefix="counterfoil-scratch-") as folder,
        override_settings(COUNTERFOIL_VAULT_SYNC=False, COUNTERFOIL_SEARXNG_URL=""),
    ):
        database = {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": Path(folder, "scratch.sqlite3"),
            "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"},
        }
        scratch = ConnectionHandler({DEFAULT_DB_ALIAS: database})[DEFAULT_DB_ALIAS]
        connections[DEFAULT_DB_ALIAS] = scratch
        try:
            call_command("migrate", verbosity=0)
            yield
        finally:
            scratch.close()
            connections[DEFAULT_DB_ALIAS] = real
            ContentType.objects.clear_cache()


def load_corpus(path: Path) -> None:
    """Ingests a file or folder as official. Holes would give wrong figures, so any fault stops it."""
    summary = ingest_path(path, base_url=CORPUS_URL, kind=Kind.OFFICIAL, page_suffix=".md")
    if summary.failures:
        where, why = summary.failures[0]
        raise Refused(f"{path.parent / where if path.is_file() else path / where}: {why}")
    if not summary.stored:
        raise Refused(f"{path} holds no documents.")
    Source.objects.update(kind=Kind.OFFICIAL)
