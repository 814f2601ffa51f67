"""A database for a set's own corpus, so that measuring never changes the real one."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from provenance.errors import Refused
from provenance.ingest import ingest_path
from provenance.kinds import Kind
from provenance.models import Source
from provenance.search.embeddings import embed_missing
from receipts.llm import drafting_server
from receipts.models import ModelConnection

# Where a corpus folder's files count as published. Labels name them by their path in the folder.
CORPUS_URL = "https://corpus.example/"


@contextmanager
def scratch_database() -> Iterator[None]:
    """Within it, this thread's queries go to a new, migrated SQLite file, in a data folder of its own."""
    with (
        tempfile.TemporaryDirectory(prefix="counterfoil-scratch-") as folder,
        override_settings(
            COUNTERFOIL_DATA_DIR=Path(folder), COUNTERFOIL_VAULT_SYNC=False, **_connected_model()
        ),
        connected_to(Path(folder, "scratch.sqlite3")),
    ):
        call_command("migrate", verbosity=0)
        yield


def _connected_model() -> dict[str, str]:
    """The install's model as settings, since one that was connected in the desk is not in the new file."""
    server = (
        drafting_server()
        if ModelConnection._meta.db_table in connection.introspection.table_names()
        else None
    )
    if server and server.problem:
        raise Refused(server.problem)
    parts = {"URL": server.url, "MODEL": server.model, "KEY": server.key} if server else {}
    return {f"COUNTERFOIL_LLM_{name}": value for name, value in parts.items()}


def load_corpus(
    path: Path, *, exclude: Sequence[str] = (), embedded: Callable[[int, int], None] | None = None
) -> None:
    """Imports a file or folder as official. Holes would give wrong figures, so any fault stops it."""
    summary = ingest_path(path, base_url=CORPUS_URL, kind=Kind.OFFICIAL, page_suffix=".md", exclude=exclude)
    if summary.failures:
        where, why = summary.failures[0]
        raise Refused(f"{path.parent / where if path.is_file() else path / where}: {why}")
    if not summary.stored:
        raise Refused(f"{path} holds no documents.")
    Source.objects.update(kind=Kind.OFFICIAL)
    embed_missing(progress=embedded)


@contextmanager
def connected_to(file: Path) -> Iterator[None]:
    real = connections[DEFAULT_DB_ALIAS]
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": file,
        "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"},
    }
    scratch = ConnectionHandler({DEFAULT_DB_ALIAS: database})[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = scratch
    try:
        yield
    finally:
        scratch.close()
        connections[DEFAULT_DB_ALIAS] = real
        ContentType.objects.clear_cache()
