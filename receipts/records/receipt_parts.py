"""The evidence and the conflicts of several receipts, read together."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from provenance.runtime.joined import Joined
from receipts.models import ConflictRecord, EvidenceRecord

_EVIDENCE, _CONFLICTS = Joined(EvidenceRecord), Joined(ConflictRecord)


@dataclass(frozen=True)
class ReceiptParts:
    evidence: list[EvidenceRecord] = field(default_factory=list)
    conflicts: list[ConflictRecord] = field(default_factory=list)


def parts_of(receipt_ids: Collection[UUID]) -> dict[UUID, ReceiptParts]:
    parts = {pk: ReceiptParts() for pk in receipt_ids}
    if not parts:
        return parts
    theirs = f"receipt_id IN ({', '.join(['%s'] * len(parts))}) ORDER BY id", [pk.hex for pk in parts]
    for record in _EVIDENCE.where(*theirs):
        parts[record.receipt_id].evidence.append(record)
    if any(len(each.evidence) > 1 for each in parts.values()):
        for conflict in _CONFLICTS.where(*theirs):
            parts[conflict.receipt_id].conflicts.append(conflict)
    return parts
