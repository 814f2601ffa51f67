"""Erasing what has been kept for as long as the settings allow."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from provenance.erasure import after_erasure, blank, erase_source
from provenance.models import Capture, Source
from provenance.runtime.jobs import Queue, chore

ACTOR = "retention"


def cutoff(days: int) -> datetime | None:
    return timezone.now() - timedelta(days=days) if days > 0 else None


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_captures() -> None:
    if before := cutoff(settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS):
        expired = Source.objects.filter(
            role=Source.Role.CONVERSATION, erased_at=None, current__observed_at__lt=before
        )
        while batch := list(expired[:100]):
            for source in batch:
                erase_source(source, actor=ACTOR)
    if before := cutoff(settings.COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS):
        # Receipts keep their excerpts of these, until their own period ends.
        replaced = Capture.objects.filter(last_seen_at__lt=before).exclude(source__current=F("pk"))
        with transaction.atomic():
            if blank(replaced):
                after_erasure()
