"""The two writes: the receipt, before anything is drafted, and then the draft with its check."""

from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from provenance.erasure import any_erased
from provenance.runtime.sql import Sql, locked, rows
from provenance.runtime.sql_writes import insert, insert_all, update
from provenance.text.characters import language_of
from receipts.blockers import Blocker, Code
from receipts.decisions import Decision
from receipts.inquiry import Inquiry
from receipts.models import ConflictRecord, EvidenceRecord, Receipt
from receipts.pipeline.draft import Written
from receipts.pipeline.results import Basis
from receipts.records.suggested import as_places
from receipts.signals import suggestion_pressed


def unsaved_receipt(inquiry: Inquiry, basis: Basis) -> tuple[Receipt, list[EvidenceRecord]]:
    receipt = Receipt(
        via=inquiry.via,
        purpose=inquiry.purpose,
        policy=asdict(basis.policy),
        audience=inquiry.audience,
        language=basis.language or inquiry.language or language_of(inquiry.question),
        question=basis.question,
        query="" if basis.trace.query == basis.question else basis.trace.query,
        product=inquiry.scope.product,
        version=inquiry.scope.version,
        withheld_ids=list(basis.withheld_ids),
        suggestions=as_places(basis.suggestions),
        clarification=asdict(basis.clarification) if basis.clarification else None,
    )
    receipt.note_blockers(basis.blockers)
    return receipt, [
        EvidenceRecord.of(receipt, item, overruled=item.id in basis.overruled_ids) for item in basis.evidence
    ]


def issue(inquiry: Inquiry, basis: Basis) -> Receipt:
    receipt, evidence = unsaved_receipt(inquiry, basis)
    records = {record.ref: record for record in evidence}
    context = {each.pk for each in inquiry.captures}
    with transaction.atomic(savepoint=False):
        if any_erased(context | {item.capture_id for item in basis.evidence if item.capture_id}):
            return _blank(receipt)
        insert(receipt)
        read = Receipt.context.through
        insert_all(read, [read(receipt_id=receipt.pk, capture_id=pk) for pk in context])
        receipt.suggested_from.add(*(each["source"] for each in receipt.suggestions))
        insert_all(EvidenceRecord, evidence)
        ConflictRecord.objects.bulk_create(
            ConflictRecord(
                receipt=receipt,
                key=dispute.key,
                first=records[dispute.conflict.first_id],
                second=records[dispute.conflict.second_id],
                first_claim=asdict(dispute.conflict.first_claim),
                second_claim=asdict(dispute.conflict.second_claim),
                ruling=dispute.ruling,
            )
            for dispute in basis.disputed
        )
    return receipt


def conclude(basis: Basis, receipt: Receipt, written: Written) -> Decision:
    """The caller holds a transaction."""
    draft, blockers = written.draft, written.blockers
    if draft:
        locking = f"SELECT erased_at FROM receipts_receipt WHERE id = %s {locked('UPDATE')}"
        [[receipt.erased_at]] = rows(locking, receipt.pk)
        if receipt.erased_at:  # its source or question was erased while it was being written
            draft.text, draft.answer, draft.limitations, draft.verdicts = "", "", [], []
            blockers = [Blocker(Code.EVIDENCE_CHANGED)]
        insert(draft)
        update(EvidenceRecord, Sql("receipt_id = %s AND ref IN %s", receipt.pk, draft.cited_ids), cited=True)
    receipt.add_blockers(blockers)
    if basis.pressed and not receipt.erased_at:
        suggestion_pressed.send(Receipt, asked=basis.offered_on, evidence=basis.pressed)
    unanswered = [part.question for part in basis.parts if not part.evidence_ids]
    return Decision(receipt, draft, basis.trace, unanswered, basis.intent)


def _blank(receipt: Receipt) -> Receipt:
    """The question or a page was erased after it was read, so nothing that came from either is kept."""
    receipt.question, receipt.query, receipt.clarification, receipt.blockers = "", "", None, []
    receipt.erased_at = timezone.now()
    receipt.note_blockers([Blocker(Code.EVIDENCE_CHANGED)])
    receipt.save(force_insert=True)
    return receipt
