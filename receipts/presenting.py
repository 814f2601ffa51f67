"""Receipts and decisions as JSON, in the receipt's language."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from receipts.decisions import Decision, DecisionKind
from receipts.models import ConflictRecord, DraftRecord, EvidenceRecord, Receipt
from receipts.values import Support


def stop_notice(receipt: Receipt) -> str:
    """Why the asker gets a person. It quotes neither the draft nor a source."""
    if receipt.clarification:
        return receipt.clarification["question"]
    with translation.override(receipt.language):
        return " ".join(
            [*(blocker.summary for blocker in receipt.blocker_list), _("A person will take over.")]
        )


def decision_json(decision: Decision, request_id: str | int | None = None) -> dict[str, Any]:
    sent = decision.draft if decision.kind == DecisionKind.ANSWER else None
    return {
        "id": request_id,
        "action": decision.action,
        "kind": decision.kind.value,
        "text": sent.answer if sent else stop_notice(decision.receipt),
        "quoted": bool(sent and sent.quoted),
        "used_evidence_ids": sent.cited_ids if sent else [],
        "limitations": sent.limitations if sent else [],
        "choices": list((decision.receipt.clarification or {}).get("choices", [])),
        "related": decision.receipt.related,
        "receipt": receipt_json(decision.receipt, draft=decision.draft, for_operator=True),
    }


def receipt_json(
    receipt: Receipt, *, draft: DraftRecord | None = None, for_operator: bool = False
) -> dict[str, Any]:
    """Pass `draft` only to a reader who may see it. Blockers' details can quote it, so askers get none."""
    records = {record.pk: record for record in receipt.evidence.all()}
    verdicts = draft.verdicts if draft else []
    with translation.override(receipt.language):
        return {
            "id": str(receipt.pk),
            "purpose": receipt.purpose,
            "requires_human": receipt.requires_human,
            "blockers": [
                {"code": str(blocker.code), "message": blocker.message if for_operator else blocker.summary}
                for blocker in receipt.blocker_list
            ],
            "evidence": [_evidence_json(record, verdicts) for record in records.values()],
            "conflicts": [_conflict_json(conflict, records) for conflict in receipt.conflicts.all()],
            "sentences": verdicts,
            "created_at": receipt.created_at.isoformat(),
            "recalled": receipt.recalled_at is not None,
        }


def _evidence_json(record: EvidenceRecord, verdicts: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "id": record.ref,
        "kind": str(record.kind),
        "title": record.title,
        "heading": record.heading,
        "url": record.url,
        "product": record.product,
        "version": record.version,
        "excerpt": record.excerpt,
        "excerpt_hash": record.excerpt_hash,
        "retrieved_at": record.retrieved_at.isoformat(),
        "updated_at": record.updated_at.isoformat() if record.updated_at else None,
        "first_hand": record.first_hand,
        "relevance": round(record.relevance, 4),
        "overruled": record.overruled,
        "status": str(record.status),
        "spans": _supporting_spans(record, verdicts),
    }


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


def _conflict_json(conflict: ConflictRecord, records: dict[int, EvidenceRecord]) -> dict[str, Any]:
    sides = ((conflict.first_id, conflict.first_claim), (conflict.second_id, conflict.second_claim))
    return {
        "ruled_on": conflict.ruling_id is not None,
        "claims": [
            {"evidence_id": records[pk].ref, "key": claim["key"], "value": claim["value"]}
            | {"unverified": claim["extracted"]}
            for pk, claim in sides
        ],
    }
