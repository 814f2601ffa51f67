"""Removing text everywhere. Rows stay as tombstones, so the ledger still knows what was answered."""

import logging
from collections.abc import Collection

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from provenance.models import Capture, Source
from provenance.runtime.errors import Refused
from provenance.search.index import remove_passages
from provenance.signals import source_changed
from provenance.vault.export import erase_from_vaults

logger = logging.getLogger(__name__)

source_locking = Signal()  # with `source`: the locks that must come before its own are taken now
source_locked = Signal()  # with `source` and `actor`, before anything of it is changed
# Both are sent inside the transaction, before the text goes, so that receivers can find its copies.
source_erasing = Signal()  # with `source` and `actor`
author_erasing = Signal()  # with `sources`, a list of all that one person wrote, and `actor`


@transaction.atomic
def erase_source(source: Source, *, actor: str) -> None:
    _erase(source, actor)
    after_erasure()


@transaction.atomic
def erase_author(author_id: str, *, actor: str, channel: str = "") -> int:
    """Erases all that one person wrote, and returns how many messages, posts and pages that was."""
    sources = list(written_by(author_id, channel))
    author_erasing.send(Source, sources=sources, actor=actor)
    for source in sources:
        _erase(source, actor)
    after_erasure()
    return len(sources)


def written_by(author: str, channel: str = "") -> QuerySet[Source]:
    """`author` is an id or a name. Two people are never taken for one."""
    if not author.strip():
        raise Refused("The author is empty.")
    captures = Capture.objects.filter(Q(author_id=author) | Q(author=author))
    if channel:
        captures = captures.filter(source__channel=channel)
    people = sorted(captures.values_list("source__channel", "author_id").distinct())
    if len(people) > 1:
        choices = ", ".join(f"{identity or author} on {place or 'documents'}" for place, identity in people)
        raise Refused(f"{author!r} names more than one author: {choices}. Give the id and the channel.")
    if people and people[0][1]:
        captures = Capture.objects.filter(source__channel=people[0][0], author_id=people[0][1])
    return Source.objects.filter(pk__in=captures.values("source"))


def any_erased(capture_ids: Collection[int]) -> bool:
    """Ask it in the transaction that copies their text. An erasure either shows here, or finds the copy."""
    if not capture_ids:
        return False
    # The ORM has no shared lock. This one waits only for an erasure, never for an import or another answer.
    lock = "FOR KEY SHARE" if connection.features.has_select_for_update else ""
    among = ", ".join(["%s"] * len(capture_ids))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT erased_at FROM provenance_capture WHERE id IN ({among}) ORDER BY id {lock}",
            list(capture_ids),
        )
        return any(erased_at for (erased_at,) in cursor.fetchall())


def blank(captures: QuerySet[Capture]) -> int:
    """The author's id stays, so that what was written to and about them can still be found and erased."""
    return captures.filter(erased_at=None).update(
        text="", extracted="", title="", author="", erased_at=timezone.now()
    )


def after_erasure() -> None:
    """Clears the copies that no transaction covers, once it has committed."""
    transaction.on_commit(erase_from_vaults)
    transaction.on_commit(_empty_write_ahead_log)


def _erase(source: Source, actor: str) -> None:
    source_locking.send(Source, source=source)
    source.refresh_from_db(from_queryset=Source.objects.select_for_update())
    if source.erased_at:
        return
    list(source.captures.order_by("pk").select_for_update().values_list("pk"))  # see `any_erased`
    source_locked.send(Source, source=source, actor=actor)
    source.erased_at, source.due_at, source.failing_since = timezone.now(), None, None
    source.title = source.last_error = source.left_out = ""
    source.save(update_fields=["erased_at", "due_at", "failing_since", "title", "last_error", "left_out"])
    if source.role != Source.Role.CONVERSATION:
        remove_passages([source.pk])
        source_changed.send(Source, source=source)
    source_erasing.send(Source, source=source, actor=actor)
    blank(source.captures.all())
    transaction.on_commit(lambda: logger.info("Source %s was erased by %s", source.pk, actor))


def _empty_write_ahead_log() -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
