"""Approved FAQs: the one way in which a reply of ours becomes evidence."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from provenance.captures import observe
from provenance.ingest import withdraw
from provenance.kinds import Kind
from provenance.models import Source
from provenance.runtime.jobs import Queue, chore
from provenance.signals import source_changed
from receipts.models import EvidenceRecord, Faq
from receipts.records.recall import recheck_excerpts
from receipts.teaching.wordings import embed_soon, index_faq

FIRST_REVIEW = timedelta(days=180)
BY_STAFF, IMPORTED = "approved by staff", "imported by staff"


@transaction.atomic
def approve_faq(faq: Faq, *, by: User | None, method: str = BY_STAFF) -> None:
    """Puts a saved FAQ into use. A changed answer recalls the answers that quoted the old one."""
    was_in_use = faq.record is not None
    if faq.record is None or faq.record.erased_at:
        key = f"faq:{faq.pk}:{timezone.now():%Y%m%d%H%M%S%f}"
        faq.record = Source.objects.create(key=key, role=Source.Role.FAQ, kind=Kind.FAQ, first_hand=True)
    Source.objects.filter(pk=faq.record.pk).update(withdrawn_at=None)
    observe(faq.record, faq.answer, title=str(faq), author=by.get_username() if by else "", method=method)
    faq.state, faq.suspended_because, faq.suspended_at, faq.approved_by = Faq.State.ACTIVE, "", None, by
    faq.save()
    if was_in_use:  # Its audience may have changed.
        recheck_excerpts(EvidenceRecord.objects.filter(capture__source=faq.record))
    index_faq(faq)
    if method != IMPORTED:  # an import embeds all its rows at the end
        embed_soon()


@transaction.atomic
def withdraw_faq(record: Source) -> bool:
    """Suspends the FAQ and recalls its answers, until it is approved again. Returns whether it was in use."""
    # This cause replaces any other, since staff must know of it before they save the FAQ.
    cause = Faq.Cause.ROW_UNPUBLISHED
    _suspend(Faq.objects.filter(record=record).exclude(suspended_because=cause), cause)
    return withdraw(record, until_seen=True)


@transaction.atomic
def retire_faq(faq: Faq) -> None:
    if faq.record:
        withdraw(faq.record)
        faq.record.lessons.all().delete()
        faq.record.wordings.all().delete()
    faq.delete()


@receiver(source_changed)
def suspend_what_rests_on(source: Source, **signal: Any) -> None:
    _suspend(_active().filter(sources=source), Faq.Cause.SOURCE_CHANGED)


@chore(Queue.FETCH, every=timedelta(minutes=10))
def suspend_overdue_faqs() -> None:
    _suspend(_active().filter(review_on__lt=timezone.localdate()), Faq.Cause.REVIEW_DUE)


def _active() -> QuerySet[Faq]:
    return Faq.objects.filter(state=Faq.State.ACTIVE)


def _suspend(faqs: QuerySet[Faq], cause: str) -> None:
    faqs.update(state=Faq.State.SUSPENDED, suspended_because=cause, suspended_at=timezone.now())
