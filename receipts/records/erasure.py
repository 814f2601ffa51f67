"""Removing erased text from receipts, and from everything that was drafted from it."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from provenance.erasure import after_erasure, source_erasing
from provenance.models import Capture, Source
from provenance.retention import ACTOR, cutoff
from provenance.runtime.jobs import Queue, chore
from receipts.models import ConflictRecord, DraftRecord, EvidenceRecord, Recall, Receipt, Ruling, Translation

BATCH = 500

# With `receipts`, a queryset, and `actor`: their drafts are gone, so every copy of those must go too.
drafts_erased = Signal()


@receiver(source_erasing)
def erase_what_came_from(source: Source, actor: str, **signal: Any) -> None:
    copies = Q(capture__source=source)
    if source.url:  # a caller may have supplied the same page as a candidate
        copies |= Q(capture=None) & (Q(url=source.url) | Q(url__startswith=f"{source.url}#"))
    evidence = EvidenceRecord.objects.filter(copies)
    informed = Receipt.objects.filter(context__source=source)
    Receipt.objects.filter(pk__in=informed).update(question="", query="")
    # A drafter may repeat what it read without citing it. A quoted answer to a later question cannot.
    later = Capture.objects.filter(pk__gt=source.current_id or 0, informed_receipts=OuterRef("pk"))
    spared = informed.filter(
        Exists(later), draft__quoted=True, draft__limitations=[], clarification__isnull=True
    )
    drafted_from_it = Q(pk__in=informed.exclude(pk__in=spared)) | Q(pk__in=evidence.values("receipt"))
    _erase_drafts(Receipt.objects.filter(drafted_from_it), actor)
    _erase_evidence(evidence)


@transaction.atomic
def erase_receipts(receipts: QuerySet[Receipt], *, actor: str) -> None:
    """Erases the question, the excerpts and the draft. Codes, hashes and times stay."""
    receipts = Receipt.objects.filter(pk__in=list(receipts.values_list("pk", flat=True)))
    receipts.update(question="", query="")
    _erase_drafts(receipts, actor)
    _erase_evidence(EvidenceRecord.objects.filter(receipt__in=receipts))
    after_erasure()


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_receipts() -> None:
    if before := cutoff(settings.COUNTERFOIL_RETAIN_RECEIPT_DAYS):
        with_text = Q(erased_at=None) | ~Q(question="") | Q(evidence__excerpt__gt="")
        expired = Receipt.objects.filter(with_text, created_at__lt=before).distinct()
        while expired.exists():
            erase_receipts(expired[:BATCH], actor=ACTOR)


def _erase_drafts(receipts: QuerySet[Receipt], actor: str) -> None:
    receipts.filter(erased_at=None).update(erased_at=timezone.now(), clarification=None)
    for receipt in receipts.exclude(stop_reason="").only("blockers"):
        codes = [{"code": blocker["code"]} for blocker in receipt.blockers]
        Receipt.objects.filter(pk=receipt.pk).update(blockers=codes)
    DraftRecord.objects.filter(receipt__in=receipts).update(text="", answer="", limitations=[], verdicts=[])
    Translation.objects.filter(receipt__in=receipts).delete()
    drafts_erased.send(Receipt, receipts=receipts, actor=actor)


def _erase_evidence(evidence: QuerySet[EvidenceRecord]) -> None:
    conflicts = ConflictRecord.objects.filter(Q(first__in=evidence) | Q(second__in=evidence))
    Ruling.objects.filter(key__in=conflicts.values("key")).update(note="")
    nothing = {"key": "", "value": "", "extracted": False}
    conflicts.update(first_claim=nothing, second_claim=nothing)
    Recall.objects.filter(evidence__in=evidence).update(new_text="")
    evidence.update(excerpt="", title="", heading="", claim=None, status=EvidenceRecord.Status.ERASED)
