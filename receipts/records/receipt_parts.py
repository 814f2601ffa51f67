"""The evidence and the conflicts of several receipts, read together."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from receipts.models import ConflictRecord, EvidenceRecord


@dataclass(frozen=True)
class ReceiptParts:
    evidence: list[EvidenceRecord] = field(default_factory=list)
    conflicts: list[ConflictRecord] = field(default_factory=list)


def parts_of(receipt_ids: Collection[UUID]) -> dict[UUID, ReceiptParts]:
    parts = {pk: ReceiptParts() for pk in receipt_ids}
    for record in EvidenceRecord.objects.filter(receipt__in=parts):
        parts[record.receipt_id].evidence.append(record)
    for conflict in ConflictRecord.objects.filter(receipt__in=parts).order_by("id"):
        parts[conflict.receipt_id].conflicts.append(conflict)
    return parts
