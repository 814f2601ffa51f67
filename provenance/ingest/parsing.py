"""Reading entries: all the work that needs no write lock, on other cores if there is much of it."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import django
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.entries import Entry
from provenance.ingest.expiry import as_of_today
from provenance.ingest.passage_rows import Piece, pieces_of
from provenance.ingest.readers.document import LeftOut, Private
from provenance.models import Capture
from provenance.paths import lists_changes
from provenance.text.characters import sha256, storable
from provenance.text.likeness import sketch_of

logger = logging.getLogger(__name__)

MAX_TITLE = 300
MAX_LEFT_OUT = 200  # of one document
_BATCHES_BEFORE_HELP = 2  # starting a process takes about as long
_YOUNG_OBJECTS = 50_000  # at Python's 700, the collector walks each batch again and again while it is built


@dataclass(slots=True)
class ParsedEntry:
    capture: Capture  # not saved yet
    pieces: list[Piece]
    fields: dict[str, Any]  # of its source
    uncut: str  # see `Document`


@dataclass(slots=True)
class Unread:
    reason: str
    is_fault: bool = True
    is_blank: bool = False
    is_private: bool = False


def read_entries(entries: list[Entry]) -> list[ParsedEntry | Unread]:
    return list(map(_read, entries))


def _read(entry: Entry) -> ParsedEntry | Unread:
    try:
        document = entry.read()
        _refuse_lost_sheets(entry)
        as_of_today(document)
        left_out = list(dict.fromkeys(document.left_out))[:MAX_LEFT_OUT]
        if document.is_empty:
            reason = " ".join([_("It holds no readable text."), *left_out[:3]])
            return Unread(reason, is_fault=False, is_blank=not left_out)
    except Refused as refusal:
        return Unread(
            str(refusal), is_fault=not isinstance(refusal, LeftOut), is_private=isinstance(refusal, Private)
        )
    except Exception as error:  # parsers of outside formats raise anything; the other files go on
        logger.debug("Could not read %s", entry.label, exc_info=True)
        return Unread(_("It is damaged or not in the format that its name says (%s).") % type(error).__name__)
    text, title = storable(document.original), storable(document.title[:MAX_TITLE])
    capture = Capture(
        text=text,
        sha256=sha256(text),
        sketch=sketch_of(title, document.readable),
        extracted="" if document.readable == text else document.readable,
        title=title,
        origin=entry.url or entry.location,
        author=storable(document.author[:MAX_TITLE]),
        method=document.method,
        redirects=entry.redirects,
        updated_at=document.updated_at,
    )
    fields = {
        # Its own bytes cannot vouch for a page that draws on other files, or on the date.
        "fingerprint": "" if document.draws_on_others or document.is_dated else entry.fingerprint,
        **({"identity": entry.identity} if entry.identity else {}),
        **({"sheets": entry.sheets or None} if entry.path else {}),
        "path": entry.path,
        "includes": document.includes,
        "is_changelog": lists_changes(entry.path or entry.url, title),
        "left_out": storable("\n".join(left_out)),
    }
    return ParsedEntry(capture, pieces_of(document, title, entry.fragment), fields, storable(document.uncut))


def _refuse_lost_sheets(entry: Entry) -> None:
    """Without a sheet that the file had and still uses, hidden text would be read."""
    for name, digest in entry.sheets.items():
        if entry.had_sheets.get(name) and not digest:
            reason = _(
                "Its style sheet %s is missing, empty or outside this import. "
                "Put it back, import the folder that holds it, or take out the link to it."
            )
            raise Refused(reason % name)


class ReaderPool:
    """Reads batches in this process, or with `processes`, in others while this one writes."""

    def __init__(self, processes: int = 0) -> None:
        self.processes, self._batches = processes, 0
        self._pool: ProcessPoolExecutor | None = None

    def submit(self, entries: list[Entry]) -> Future[list[ParsedEntry | Unread]]:
        self._batches += bool(entries)
        if entries and self.processes and self._batches > _BATCHES_BEFORE_HELP:
            if not self._pool:
                gc.set_threshold(_YOUNG_OBJECTS)
                self._pool = ProcessPoolExecutor(
                    self.processes, multiprocessing.get_context("spawn"), django.setup
                )
            return self._pool.submit(_read_as_a_child, entries)
        done: Future[list[ParsedEntry | Unread]] = Future()
        done.set_result(read_entries(entries))
        return done

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def spare_processes() -> int:
    cores = os.cpu_count() or 1
    return min(cores, 4) if cores > 1 else 0


def _read_as_a_child(entries: list[Entry]) -> list[ParsedEntry | Unread]:
    if signal.signal(signal.SIGINT, signal.SIG_IGN) != signal.SIG_IGN:  # the parent answers Ctrl-C
        threading.Thread(target=_end_with_parent, daemon=True).start()
        gc.set_threshold(_YOUNG_OBJECTS)
    return read_entries(entries)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
