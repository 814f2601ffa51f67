"""Erasing what has been kept for as long as the settings allow."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from provenance.batches import in_batches
from provenance.erasure import erase_captures, erase_sources
from provenance.erasure_queue import Eraser, erase
from provenance.models import Capture, Source
from provenance.runtime.jobs import Queue, chore

ACTOR = "retention"
ROWS_PER_ERASURE = 5_000


def cutoff(days: int) -> datetime | None:
    return timezone.now() - timedelta(days=days) if days > 0 else None


def expire(rows: QuerySet[Any], eraser: Eraser, *, actor: str = ACTOR) -> None:
    for ids in in_batches(rows.values_list("pk", flat=True), ROWS_PER_ERASURE):
        erase({eraser: ids}, actor=actor)


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_captures() -> None:
    if before := cutoff(settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS):
        messages = Source.objects.filter(role=Source.Role.CONVERSATION, erased_at=None)
        expire(messages.filter(current__observed_at__lt=before), erase_sources)
    if before := cutoff(settings.COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS):
        # Receipts keep their excerpts of these, until their own period ends.
        old = Capture.objects.filter(last_seen_at__lt=before, erased_at=None)
        expire(old.exclude(source__current=F("pk")), erase_captures)
