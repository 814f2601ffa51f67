"""Receipts and decisions as JSON, in the receipt's language."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from receipts.decisions import Decision, DecisionKind
from receipts.json_shapes import (
    BlockerJson,
    ClaimJson,
    ConflictJson,
    DecisionJson,
    EvidenceJson,
    ReceiptJson,
    RelatedJson,
)
from receipts.models import ConflictRecord, DraftRecord, EvidenceRecord, Receipt
from receipts.records.receipt_parts import ReceiptParts
from receipts.values import Support


def stop_notice(receipt: Receipt) -> str:
    """Why the asker gets a person. It quotes neither the draft nor a source."""
    if receipt.clarification:
        return receipt.clarification["question"]
    with translation.override(receipt.language):
        return " ".join(
            [*(blocker.summary for blocker in receipt.blocker_list), _("A person will take over.")]
        )


def decision_json(
    decision: Decision, request_id: str | int | None = None, *, for_operator: bool = True
) -> dict[str, Any]:
    """Anyone but the operator sees nothing of a draft that was held."""
    sent = decision.draft if decision.kind == DecisionKind.ANSWER else None
    receipt, shown_draft = decision.receipt, decision.draft if for_operator else sent
    return DecisionJson(
        id=request_id,
        action=decision.action,
        kind=decision.kind,
        text=sent.answer if sent else stop_notice(receipt),
        quoted=bool(sent and sent.quoted),
        used_evidence_ids=sent.cited_ids if sent else [],
        limitations=sent.limitations if sent else [],
        choices=(receipt.clarification or {}).get("choices", []),
        related=related_pages(receipt),
        unanswered=list(decision.unanswered) if sent else [],
        receipt=shown_receipt(receipt, _parts_of(receipt), draft=shown_draft, for_operator=for_operator),
    ).as_json()


def receipt_json(
    receipt: Receipt, *, draft: DraftRecord | None = None, for_operator: bool = False
) -> dict[str, Any]:
    return shown_receipt(receipt, _parts_of(receipt), draft=draft, for_operator=for_operator).as_json()


def related_pages(receipt: Receipt) -> list[RelatedJson]:
    return [RelatedJson(**page) for page in receipt.related]


def shown_receipt(
    receipt: Receipt, parts: ReceiptParts, *, draft: DraftRecord | None, for_operator: bool = False
) -> ReceiptJson:
    """Pass `draft` only to a reader who may see it. Blockers' details can quote it, so askers get none."""
    verdicts = draft.verdicts if draft else []
    refs = {record.pk: record.ref for record in parts.evidence}
    with translation.override(receipt.language):
        blockers = [
            BlockerJson(code=blocker.code, message=blocker.message if for_operator else blocker.summary)
            for blocker in receipt.blocker_list
        ]
    return ReceiptJson.of(
        receipt,
        requires_human=receipt.requires_human,
        blockers=blockers,
        evidence=[_shown_evidence(record, verdicts) for record in parts.evidence],
        conflicts=[_shown_conflict(conflict, refs) for conflict in parts.conflicts],
        sentences=verdicts,
        recalled=receipt.recalled_at is not None,
    )


def _parts_of(receipt: Receipt) -> ReceiptParts:
    return ReceiptParts(list(receipt.evidence.all()), list(receipt.conflicts.all()))


def _shown_evidence(record: EvidenceRecord, verdicts: list[dict[str, Any]]) -> EvidenceJson:
    spans = _supporting_spans(record, verdicts)
    return EvidenceJson.of(record, id=record.ref, relevance=round(record.relevance, 4), spans=spans)


def _supporting_spans(record: EvidenceRecord, verdicts: list[dict[str, Any]]) -> list[dict[str, int]]:
    """In order and merged, so that a client can highlight them in one pass."""
    spans: list[dict[str, int]] = []
    for start, end in sorted(
        (verdict["start"], min(verdict["end"], len(record.excerpt)))
        for verdict in verdicts
        if verdict["evidence_id"] == record.ref and verdict["support"] == Support.SUPPORTED
    ):
        if spans and start <= spans[-1]["end"]:
            spans[-1]["end"] = max(end, spans[-1]["end"])
        elif start < end:
            spans.append({"start": start, "end": end})
    return spans


def _shown_conflict(conflict: ConflictRecord, refs: dict[int, str]) -> ConflictJson:
    sides = ((conflict.first_id, conflict.first_claim), (conflict.second_id, conflict.second_claim))
    claims = [
        ClaimJson(evidence_id=refs[pk], key=claim["key"], value=claim["value"], unverified=claim["extracted"])
        for pk, claim in sides
    ]
    return ConflictJson(ruled_on=conflict.ruling_id is not None, claims=claims)
