"""Whether a stored excerpt is still what its source says."""

import re

from provenance.kinds import Kind
from provenance.models import Capture, Source
from receipts.models import EvidenceRecord, Receipt

Status = EvidenceRecord.Status

_BORDER = "\n.!?。！？"


def status_now(record: EvidenceRecord) -> str:
    """Re-reads the original. An edit elsewhere on the page leaves the excerpt current."""
    capture = record.capture
    if capture is None:
        return record.status
    source = capture.source
    if source.erased_at:
        return Status.ERASED
    if source.withdrawn_at or _lost_standing(source, record.kind):
        return Status.WITHDRAWN
    current = capture if source.current_id == capture.pk else source.current
    return Status.CURRENT if current and _still_says(current, capture, record.excerpt) else Status.CHANGED


def outdated_ids(receipt: Receipt, ids: list[str] | None = None) -> list[str]:
    """Those of `ids`, by default the cited ones, whose source has changed, gone or been tampered with."""
    records = receipt.evidence.filter(cited=True) if ids is None else receipt.evidence.filter(ref__in=ids)
    with_originals = records.select_related("capture__source")
    return [record.ref for record in with_originals if status_now(record) != Status.CURRENT]


def _lost_standing(source: Source, cited_as: str) -> bool:
    """A post has no kind of its own, and a page that has become official makes no answer wrong."""
    return source.role == Source.Role.DOCUMENT and source.kind not in (cited_as, Kind.OFFICIAL)


def _still_says(current: Capture, cited: Capture, excerpt: str) -> bool:
    if not current.is_intact:
        return False
    if current.pk == cited.pk:
        return excerpt in current.readable
    # "Limit: 20" is also found inside "Limit: 200", so the excerpt must still start and end where it did.
    opened, closed = next(iter(_borders(cited.readable, excerpt)), (True, True))
    return any(opens >= opened and closes >= closed for opens, closes in _borders(current.readable, excerpt))


def _borders(text: str, excerpt: str) -> list[tuple[bool, bool]]:
    """For each place where the excerpt stands: does a sentence start there, and does one end?"""
    found = re.finditer(r"\s+".join(map(re.escape, excerpt.split())), text)
    return [
        (
            text[max(0, place.start() - 8) : place.start()].rstrip(" ")[-1:] in _BORDER,
            text[place.end() : place.end() + 1] in "\n"
            or (
                place[0][-1:] in _BORDER and not (text[place.end()].isascii() and text[place.end()].isalnum())
            ),
        )
        for place in found
    ]
