"""Whether a stored excerpt is still what its source says."""

from provenance.models import Capture, Source
from receipts.models import EvidenceRecord, Receipt

Status = EvidenceRecord.Status


def status_now(record: EvidenceRecord) -> str:
    """Re-reads the original. An edit elsewhere on the page leaves the excerpt current."""
    capture = record.capture
    if capture is None:
        return record.status
    source = capture.source
    if source.erased_at:
        return Status.ERASED
    # A message or post has no kind of its own: it entered the receipt under the trust rules.
    if source.withdrawn_at or (source.role == Source.Role.DOCUMENT and source.kind != record.kind):
        return Status.WITHDRAWN
    current = capture if source.current_id == capture.pk else source.current
    return Status.CURRENT if current and _still_says(current, record.excerpt) else Status.CHANGED


def outdated_ids(receipt: Receipt, ids: list[str] | None = None) -> list[str]:
    """Those of `ids`, by default the cited ones, whose source has changed, gone or been tampered with."""
    records = receipt.evidence.filter(cited=True) if ids is None else receipt.evidence.filter(ref__in=ids)
    return [
        record.ref
        for record in records.select_related("capture__source")
        if status_now(record) != Status.CURRENT
    ]


def _still_says(capture: Capture, excerpt: str) -> bool:
    text = capture.readable
    return capture.is_intact and (excerpt in text or " ".join(excerpt.split()) in " ".join(text.split()))
