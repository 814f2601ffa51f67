"""Receipts and decisions as JSON, in the receipt's language."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from provenance.kinds import Audience
from provenance.passages import last_heading
from receipts.decisions import Decision, DecisionKind
from receipts.door import Door
from receipts.exchange.json_shapes import (
    BlockerJson,
    ClaimJson,
    ConflictJson,
    DecisionJson,
    EvidenceJson,
    ReceiptJson,
    RelatedJson,
    SpanJson,
)
from receipts.models import ConflictRecord, DraftRecord, EvidenceRecord, Receipt
from receipts.policy.moderation import Moderator, merged
from receipts.records.suggested import suggested
from receipts.values import Suggestion, Support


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
    evidence = list(receipt.evidence.all())
    door, notice = door_for(evidence), stop_notice(receipt)
    return DecisionJson(
        id=request_id,
        action=decision.action,
        kind=decision.kind,
        text=door.text(sent.answer) if sent else door.text(notice) if receipt.clarification else notice,
        quoted=bool(sent and sent.quoted),
        used_evidence_ids=sent.cited_ids if sent else [],
        limitations=door.fields(sent.limitations) if sent else [],
        choices=door.fields((receipt.clarification or {}).get("choices", [])),
        related=related_pages(receipt, door),
        unanswered=door.fields(decision.unanswered) if sent else [],
        receipt=shown_receipt(
            receipt, evidence, receipt.conflicts.all(), door, draft=shown_draft, for_operator=for_operator
        ),
    ).as_json()


def receipt_json(
    receipt: Receipt,
    *,
    draft: DraftRecord | None = None,
    for_operator: bool = False,
    door: Door | None = None,
) -> dict[str, Any]:
    evidence = list(receipt.evidence.all())
    door = door or door_for(evidence)
    return shown_receipt(
        receipt, evidence, receipt.conflicts.all(), door, draft=draft, for_operator=for_operator
    ).as_json()


def door_for(evidence: Iterable[EvidenceRecord], moderator: Moderator | None = None) -> Door:
    return Door((record.value for record in evidence), moderator)


def related_pages(receipt: Receipt, door: Door) -> list[RelatedJson]:
    return [RelatedJson(**shown_suggestion(each, door)) for each in suggested(receipt)]


def shown_suggestion(suggestion: Suggestion, door: Door) -> dict[str, str]:
    section = suggestion.section
    excerpt = section.excerpt if suggestion.may_show else ""
    return door.fields(
        {"title": section.title, "url": section.url, "heading": section.heading, "excerpt": excerpt}
    )


def section_name(shown: dict[str, str]) -> str:
    """Its page and its own heading, each once."""
    return " › ".join(dict.fromkeys(filter(None, [shown["title"], last_heading(shown["heading"])])))


def shown_receipt(
    receipt: Receipt,
    evidence: Sequence[EvidenceRecord],
    conflicts: Iterable[ConflictRecord],
    door: Door,
    *,
    draft: DraftRecord | None,
    for_operator: bool = False,
) -> ReceiptJson:
    """Pass `draft` only to a reader who may see it. Blockers' details can quote it, so askers get none."""
    excerpts = {record.ref: record.excerpt for record in evidence}
    verdicts = [_shown_verdict(verdict, excerpts, door) for verdict in (draft.verdicts if draft else [])]
    if not for_operator:  # A checking model wrote the reasons, and nobody has checked those.
        verdicts = [verdict | {"reason": ""} for verdict in verdicts]
    refs = {record.pk: record.ref for record in evidence}
    withheld = set() if for_operator else _withheld(receipt, evidence)
    stored = sorted(conflicts, key=lambda each: each.pk)
    conflicts = [each for each in stored if withheld.isdisjoint((each.first_id, each.second_id))]
    with translation.override(receipt.language):
        blockers = [
            BlockerJson(code=each.code, message=door.text(each.message) if for_operator else each.summary)
            for each in receipt.blocker_list
        ]
    return ReceiptJson.of(
        receipt,
        requires_human=receipt.requires_human,
        blockers=blockers,
        evidence=[
            _without_words(each, door) if each.pk in withheld else _shown_evidence(each, verdicts, door)
            for each in evidence
        ],
        conflicts=[_shown_conflict(conflict, refs, door) for conflict in conflicts],
        sentences=verdicts,
        recalled=receipt.recalled_at is not None,
    )


def _withheld(receipt: Receipt, evidence: Iterable[EvidenceRecord]) -> set[int]:
    """The excerpts that a customer may no longer read, because their page was withdrawn or made internal."""
    if receipt.audience == Audience.INTERNAL:
        return set()
    return {record.pk for record in evidence if record.status == EvidenceRecord.Status.WITHDRAWN}


def _without_words(record: EvidenceRecord, door: Door) -> EvidenceJson:
    bare = replace(record.value, title="", heading="", url="", excerpt="", product="", version="", claim=None)
    return EvidenceJson.of(record, **door.evidence(bare) | {"relevance": 0, "spans": []})


def _shown_verdict(verdict: dict[str, Any], excerpts: dict[str, str], door: Door) -> dict[str, Any]:
    def placed(quote: dict[str, Any]) -> dict[str, Any]:
        start, end = door.span(excerpts.get(quote["evidence_id"], ""), quote["start"], quote["end"])
        return quote | {"start": start, "end": end}

    return placed(door.fields(verdict)) | {"quotes": [placed(each) for each in verdict.get("quotes", [])]}


def _shown_evidence(record: EvidenceRecord, verdicts: list[dict[str, Any]], door: Door) -> EvidenceJson:
    shown = door.evidence(record.value)
    # In order and merged, so that a client can highlight them in one pass.
    supporting = merged(
        (quote["start"], min(quote["end"], len(shown["excerpt"])))
        for verdict in verdicts
        for quote in (verdict, *verdict["quotes"])
        if quote["evidence_id"] == record.ref and verdict["support"] == Support.SUPPORTED
    )
    spans = [SpanJson(start=start, end=end) for start, end in supporting]
    return EvidenceJson.of(record, **shown | {"relevance": round(record.relevance, 4), "spans": spans})


def _shown_conflict(conflict: ConflictRecord, refs: dict[int, str], door: Door) -> ConflictJson:
    sides = ((conflict.first_id, conflict.first_claim), (conflict.second_id, conflict.second_claim))
    claims = [
        ClaimJson(evidence_id=refs[pk], unverified=claim["extracted"], **door.fields(claim))
        for pk, claim in sides
    ]
    return ConflictJson(ruled_on=conflict.ruling_id is not None, claims=claims)
