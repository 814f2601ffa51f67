"""Removing text everywhere. Rows stay as tombstones, so the ledger still knows what was answered."""

import logging
from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from provenance.copies import copies_of
from provenance.erasure_queue import Eraser, erase, eraser
from provenance.ingest.withdrawal import withdraw
from provenance.models import Capture, Passage, Source
from provenance.runtime.sql import locked, rows
from provenance.search.index import remove_passages
from provenance.signals import source_changed
from provenance.tombstones import sealed

logger = logging.getLogger(__name__)

# All have `sources`, a list, and `actor`, and are sent inside the batch's transaction.
sources_locked = Signal()  # before anything of them is changed
sources_erasing = Signal()  # before their text goes, so that receivers can find its copies
holders_erasing = Signal()  # before some `captures` of theirs go, which hold an erased source's text


def with_copies(ids: list[int]) -> dict[Eraser, list[int]]:
    """These sources and their copies. It reads every document, so call it outside a transaction."""
    found = copies_of(ids)
    doomed = {withdraw_copies: found.edited, erase_holders: found.holders}
    return {erase_sources: ids + found.same} | {kind: rows for kind, rows in doomed.items() if rows}


@eraser(size=25)
def erase_sources(ids: list[int], actor: str) -> None:
    passages = list(Passage.objects.filter(source__in=ids).values_list("pk", flat=True))
    if len(passages) > erase_passages.size:
        erase({erase_passages: passages, erase_sources: ids}, actor=actor)
        return
    standing = Source.objects.filter(pk__in=ids, erased_at=None)
    sources = list(standing.order_by("pk").select_for_update())
    if not sources:
        return
    captures = Capture.objects.filter(source__in=sources)
    list(captures.order_by("pk").select_for_update().values_list("pk"))  # see `any_erased`
    sources_locked.send(Source, sources=sources, actor=actor)
    tombstone = {"erased_at": timezone.now(), "due_at": None, "failing_since": None}
    standing.update(**tombstone, title="", last_error="", left_out="")
    for source in sources:
        if source.role != Source.Role.CONVERSATION:
            source.refresh_from_db()
            remove_passages([source.pk])
            source_changed.send(Source, source=source)
    sources_erasing.send(Source, sources=sources, actor=actor)
    _blank(captures)
    transaction.on_commit(lambda: logger.info("Sources %s were erased by %s", ids, actor))


@eraser(size=25)
def withdraw_copies(ids: list[int], actor: str) -> None:
    """Edited copies are only withdrawn: the edit may have removed the secret, and staff can restore them."""
    for pk in ids:
        withdraw(Source(pk=pk))


@eraser(size=25)
def erase_holders(ids: list[int], actor: str) -> None:
    """Blanks captures that hold erased text. A page that loses its current one returns at its next import."""
    sources = list(Source.objects.filter(captures__in=ids).distinct().order_by("pk"))
    for source in sources:
        if source.current_id in ids:
            withdraw(source, until_seen=True)
    captures = Capture.objects.filter(pk__in=ids)
    list(captures.order_by("pk").select_for_update().values_list("pk"))  # see `any_erased`
    holders_erasing.send(Source, sources=sources, captures=ids, actor=actor)
    _blank(captures)


@eraser(size=500)
def erase_passages(ids: list[int], actor: str) -> None:
    Passage.objects.filter(pk__in=ids).only("pk").delete()


@eraser(size=25)
def erase_captures(ids: list[int], actor: str) -> None:
    _blank(Capture.objects.filter(pk__in=ids))


def any_erased(capture_ids: Collection[int]) -> bool:
    """Call it in the transaction that copies their text. An erasure then shows here, or finds the copy."""
    # The ORM has no shared lock. This one waits only for an erasure, never for an import or another answer.
    statement = f"SELECT erased_at FROM provenance_capture WHERE id IN %s ORDER BY id {locked('KEY SHARE')}"
    return any(erased_at for (erased_at,) in rows(statement, capture_ids))


def _blank(captures: QuerySet[Capture]) -> None:
    """The author's id stays, so that what was written to and about them can still be found and erased."""
    standing = captures.filter(erased_at=None)
    # Only documents and FAQs are imported, so a message needs no hash to be kept out.
    documents = list(standing.exclude(source__role=Source.Role.CONVERSATION).only("sha256", "sketch"))
    for each in documents:
        each.sha256, each.sketch = sealed(each.sha256, each.sketch)
    standing.update(text="", extracted="", title="", author="", sha256="", erased_at=timezone.now())
    Capture.objects.bulk_update(documents, ["sha256", "sketch"], batch_size=100)
    Source.objects.filter(current__in=documents).update(fingerprint="", etag="")
