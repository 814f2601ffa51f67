"""Bringing back a source that staff withdrew, and the address of one that they erased."""

import re
from contextlib import suppress
from functools import partial
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from provenance.errors import Refused
from provenance.ingest.declarations import Declaration
from provenance.ingest.entries import Entry
from provenance.ingest.expiry import as_of_today
from provenance.ingest.readers import READERS
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.tree import Heading, Node, Written
from provenance.ingest.store import Store
from provenance.ingest.summary import Summary
from provenance.models import Capture, Source
from provenance.passages import block_spans
from provenance.text.likeness import PART_BREAK
from provenance.tombstones import TOMBSTONE

_SUFFIX_OF_METHOD = {
    "markdown": ".md", "html": ".html", "restructuredtext": ".rst", "asciidoc": ".adoc", "csv": ".csv",
    "excel": ".csv",
}  # fmt: skip


def restore(source: Source) -> None:
    """Rebuilds the passages from the last capture, and keeps its date. A web page is then fetched again."""
    one = Source.objects.filter(pk=source.pk, erased_at=None)
    one.update(excluded=False)
    if (capture := source.current) and not capture.erased_at:
        one.update(awaits_correction=False)
        key, read = source.key, partial(_as_captured, capture, source)
        # With no fingerprint, the next import reads the file itself again.
        entry = Entry(key, source.url, source.location, key, "", 0, read, path=source.path)
        entry.fragment = key.partition("#")[2] if source.url else ""
        entry.sheets = source.sheets or {}
        store = Store(Summary(), Declaration())
        store.add(entry)
        store.flush()
        Capture.objects.filter(pk=capture.pk).update(last_seen_at=capture.last_seen_at)
    one.update(due_at=timezone.now() if source.is_fetched else None)


@transaction.atomic
def accept_correction(source: Source) -> None:
    """Lets an import store a new text for staff to read. A copy of the tombstone bars the erased one."""
    tombstone = Source.objects.create(
        key=f"{TOMBSTONE}{uuid4()}", url=source.url, location=source.location, erased_at=source.erased_at
    )
    for capture in source.captures.values():
        Capture.objects.create(**capture | {"id": None, "source_id": tombstone.pk})
    now = timezone.now()
    due_at = now if source.is_fetched else None
    Source.objects.filter(pk=source.pk).update(
        erased_at=None, excluded=False, awaits_correction=True, withdrawn_at=now, due_at=due_at
    )


def _as_captured(capture: Capture, source: Source) -> Document:
    """Reads the original again for its anchors and dates, unless it was binary or had includes."""
    nodes = _written_nodes(capture.readable)
    document = Document(
        capture.text, nodes, capture.method, capture.title, capture.author, capture.updated_at
    )
    document.includes = source.includes
    if (suffix := _SUFFIX_OF_METHOD.get(capture.method)) and PART_BREAK not in capture.text:
        with suppress(Refused):
            again = READERS[suffix](capture.text.encode(), ReadingContext(source.url, "utf-8"))
            document.settings, document.ends = again.settings, dict(again.ends)
            again.title = capture.title
            as_of_today(again)
            document.nodes = again.nodes if again.readable == capture.readable else nodes
    return document


def _written_nodes(readable: str) -> list[Node]:
    """Readable text is already written as it should stand, so only its headings need finding."""
    blocks = (readable[start:end] for start, end in block_spans(readable))
    return [
        Heading(len(found[1]), found[2])
        if (found := re.fullmatch("(#{1,6}) (.*)", block))
        else Written(block)
        for block in blocks
    ]
