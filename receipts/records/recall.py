"""Judging answers again whenever a source changes or staff rule on it. What they showed stays as it was.

`Receipt.recalled_at` is the warning that an asker sees. An excerpt's `Recall` is what stood in its place when
it was last judged: other text, nothing, or the excerpt itself again.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from provenance.batches import in_batches
from provenance.models import Source
from provenance.signals import source_changed
from receipts.checks.citations import links_in
from receipts.models import ConflictRecord, EvidenceRecord, Recall, Receipt
from receipts.policy.rulings import ruled, upheld_against
from receipts.records.originals import (
    Status,
    addresses_given,
    in_its_setting,
    is_overruled_since,
    reads_the_same,
    status_now,
)

_BATCH = 2_000  # records

receipts_recalled = Signal()  # with `receipts`, a queryset, inside the transaction


@receiver(source_changed)
def recall_what_relied_on(source: Source, **signal: Any) -> None:
    if not source.erased_at:  # An erasure judges its excerpts a batch at a time.
        recheck_excerpts(EvidenceRecord.objects.filter(capture__source=source))


@receiver(ruled)
def recall_what_was_overruled(conflict: ConflictRecord, **signal: Any) -> None:
    for side in (conflict.first, conflict.second):
        same_page = Q(capture=side.capture_id) if side.capture_id else Q(capture=None, url=side.url)
        recheck_excerpts(EvidenceRecord.objects.filter(same_page), on_a_ruling=True)


def lift_recall(receipt: Receipt) -> None:
    """Takes the recall warning off an answer. The next change of its sources is judged afresh."""
    Receipt.objects.filter(pk=receipt.pk).update(recalled_at=None)


def replacement_for(record: EvidenceRecord) -> EvidenceRecord | None:
    """An unsaved record of what stands in the place of a cited excerpt, if anything does."""
    status = status_now(record)
    if status == Status.CURRENT:
        unchallenged = None if is_overruled_since(record) else record
        standing = upheld_against([record.value]).get(record.ref, unchallenged)
        return EvidenceRecord(**_copied(standing)) if standing else None
    current = record.capture.source.current if record.capture else None
    heading, text = _in_its_place(record) if status == Status.CHANGED else ("", "")
    if not current or not text:
        return None
    fresh = {"capture_id": current.pk, "retrieved_at": current.last_seen_at, "updated_at": current.updated_at}
    said = {"heading": heading or record.heading, "excerpt": text, "claim": None}
    return EvidenceRecord(**_copied(record) | fresh | said)


def _copied(record: EvidenceRecord) -> dict[str, Any]:
    return {name: value for name, value in asdict(record.value).items() if name != "id"}


def recheck_excerpts(evidence: QuerySet[EvidenceRecord], *, on_a_ruling: bool = False) -> None:
    """Compares stored excerpts with their sources, and recalls or clears the answers that cited them."""
    now = timezone.now()
    for record, records in _judged_alike(evidence.exclude(status=Status.ERASED)):
        status, cited = status_now(record), records.filter(cited=True, receipt__erased_at=None)
        if status == Status.CURRENT and not on_a_ruling:
            # A ruling lapses when its pages change, but that makes no answer right that it went against.
            cited = cited.exclude(status=Status.CURRENT, recall__new_text="")
        if cited.exists():
            holds = status == Status.CURRENT and not upheld_against([record.value])
            says = record.excerpt if holds else _says_now(record) if status == Status.CHANGED else ""
            known = Recall.objects.filter(evidence__in=cited)
            for text in list(known.order_by().values_list("new_text", flat=True).distinct()):
                if not reads_the_same(text, says, record):
                    known.filter(new_text=text).update(new_text=says, created_at=now)
            if not holds:
                first_time = list(cited.filter(recall=None).values_list("pk", flat=True))
                Recall.objects.bulk_create(
                    Recall(evidence_id=pk, new_text=says, created_at=now) for pk in first_time
                )
        if status == Status.CHANGED:  # The page may have come back without just what it was withdrawn for.
            records = records.exclude(status=Status.WITHDRAWN)
        records.exclude(status=status).update(status=status)
    news = Recall.objects.filter(evidence__in=evidence, created_at=now)
    in_doubt = Recall.objects.exclude(new_text=F("evidence__excerpt"), evidence__status=Status.CURRENT)
    touched = Receipt.objects.filter(pk__in=news.values("evidence__receipt"))
    touched.filter(~Exists(in_doubt.filter(evidence__receipt=OuterRef("pk")))).update(recalled_at=None)
    recalled = Receipt.objects.filter(pk__in=(in_doubt & news).values("evidence__receipt"))
    if recalled.update(recalled_at=now):
        receipts_recalled.send(Receipt, receipts=recalled)


def _judged_alike(
    evidence: QuerySet[EvidenceRecord],
) -> Iterator[tuple[EvidenceRecord, QuerySet[EvidenceRecord]]]:
    """Groups, each after one of its records. A popular excerpt is on thousands of receipts."""
    shared = ("capture", "excerpt_hash", "heading", "kind", "receipt__audience")
    for same in list(evidence.order_by().values(*shared).distinct()):
        records = evidence.filter(**same)
        record = records.select_related("capture__source__current")[0]
        if not links_in(record.excerpt):
            yield record, records
            continue
        by_addresses = defaultdict(list)
        for each in records.select_related("receipt__draft").iterator():
            by_addresses[addresses_given(each)].append(each.pk)
        for ids in by_addresses.values():
            for some in in_batches(ids, _BATCH):
                batch = EvidenceRecord.objects.filter(pk__in=some)
                yield batch.select_related("capture__source__current")[0], batch


def _says_now(record: EvidenceRecord) -> str:
    """A changed heading is part of it, so that staff see the change and a further one is noticed."""
    return "\n\n".join(filter(None, _in_its_place(record)))


def _in_its_place(record: EvidenceRecord) -> tuple[str, str]:
    if record.capture is None or record.capture.source.current is None:
        return "", ""
    return in_its_setting(record, record.capture.readable, record.capture.source.current.readable)
