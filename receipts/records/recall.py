"""Marking the receipts that a change to a source has made wrong. What they showed stays as it was."""

from difflib import SequenceMatcher
from typing import Any

from django.dispatch import Signal, receiver
from django.utils import timezone

from provenance.models import Source
from provenance.signals import source_changed
from receipts.excerpts import excerpt_for
from receipts.models import EvidenceRecord, Recall, Receipt
from receipts.records.originals import Status, status_now

receipts_recalled = Signal()  # with `receipts`, a queryset, inside the transaction


@receiver(source_changed)
def recall_what_relied_on(source: Source, **signal: Any) -> None:
    standing = EvidenceRecord.objects.filter(
        capture__source=source, status__in=[Status.CURRENT, Status.CHANGED]
    )
    now = timezone.now()
    # A popular excerpt is on thousands of receipts, and is judged once.
    for same in standing.order_by().values("capture", "excerpt_hash", "kind").distinct():
        records = standing.filter(**same)
        record = records.select_related("capture__source__current")[0]
        status = status_now(record)
        if status == Status.CURRENT:
            continue
        if relied := list(records.filter(cited=True, recall=None).values_list("pk", flat=True)):
            Receipt.objects.filter(evidence__in=records.filter(cited=True, recall=None)).update(
                recalled_at=now
            )
            new_text = _in_its_place(record) if status == Status.CHANGED else ""
            Recall.objects.bulk_create(
                Recall(evidence_id=pk, new_text=new_text, created_at=now) for pk in relied
            )
        records.update(status=status)
    receipts_recalled.send(Receipt, receipts=Receipt.objects.filter(recalled_at=now))


def _in_its_place(record: EvidenceRecord) -> str:
    """The lines of the current capture that stand where the excerpt's lines stood."""
    if record.capture is None or record.capture.source.current is None:
        return ""
    old, new = record.capture.readable, record.capture.source.current.readable
    if record.excerpt not in old:
        return excerpt_for(record.excerpt, new)
    first = old.count("\n", 0, old.index(record.excerpt))
    last = first + record.excerpt.count("\n") + 1
    lines = new.split("\n")
    kept = []
    for change, old_from, old_to, new_from, new_to in SequenceMatcher(
        None, old.split("\n"), lines
    ).get_opcodes():
        if old_from < last and old_to > first:
            if change == "equal":
                new_from, new_to = new_from + max(first - old_from, 0), new_to - max(old_to - last, 0)
            kept += lines[new_from:new_to]
    return excerpt_for(record.excerpt, "\n".join(kept).strip())
