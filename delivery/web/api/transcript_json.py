"""A conversation as its visitor may see it. A draft shows only once it has been sent."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max, Q, prefetch_related_objects
from django.db.models.functions import Left

from delivery.chat.hours import next_opening
from delivery.ledger.outgoing import likely_replies
from delivery.models import Conversation, Message
from delivery.web.api.markup import as_html
from provenance.runtime.joined import Joined
from provenance.text.characters import language_of
from receipts.models import DraftRecord, Receipt, Translation
from receipts.presenting import receipt_json

TITLE_CHARACTERS = 80
_WITH_RECEIPTS = Joined(Message, "capture", "attempt", "attempt__receipt", "attempt__receipt__draft")


def status_json(conversation: Conversation) -> dict[str, Any]:
    with_ai = conversation.state == Conversation.State.AI
    back_at = None if with_ai else next_opening()
    return {
        "state": str(conversation.state),
        "drafting": with_ai and conversation.due_at is not None,
        "can_withdraw": conversation.state == Conversation.State.WAITING,
        "staff_back_at": back_at.isoformat() if back_at else None,
        "contact_email": conversation.contact_email,
    }


def summary_json(conversation: Conversation) -> dict[str, Any]:
    questions = conversation.messages.filter(kind=Message.Kind.USER, capture__erased_at=None)
    return {
        "title": questions.values_list(Left("capture__text", TITLE_CHARACTERS), flat=True).first() or "",
        "updated_at": conversation.updated_at.isoformat(),
        **conversation.messages.exclude(kind=Message.Kind.USER).aggregate(
            last_reply_id=Max("pk", default=0),
            last_correction_id=Max("pk", filter=Q(attempt__corrects__isnull=False), default=0),
        ),
    }


def messages_after(conversation: Conversation, after: int) -> list[Message]:
    return _WITH_RECEIPTS.where(
        "this.conversation_id = %s AND this.id > %s ORDER BY this.id", [conversation.pk.hex, after]
    )


def messages_json(messages: Sequence[Message]) -> list[dict[str, Any]]:
    # A question and its answer share a receipt, and the answer's copy came with its draft.
    receipts = {each.attempt.receipt_id: each.attempt.receipt for each in messages if each.attempt}
    if unanswered := {each.receipt_id for each in messages if each.receipt_id} - receipts.keys():
        receipts |= Receipt.objects.in_bulk(unanswered)
    found = {pk: receipt for pk, receipt in receipts.items() if receipt}
    prefetch_related_objects(list(found.values()), "evidence", "conflicts")
    sent = {_receipt_id(message) for message in messages if message.kind == Message.Kind.AI}
    drafts = {pk: getattr(receipt, "draft", None) for pk, receipt in found.items() if pk in sent}
    shown = {pk: receipt_json(receipt, draft=drafts.get(pk)) for pk, receipt in found.items()}
    results = []
    for message in messages:
        pk = _receipt_id(message)
        draft = drafts.get(pk) if message.kind == Message.Kind.AI else None
        results.append({**_message_json(message, found.get(pk), draft), "receipt": shown.get(pk)})
    return results


def _receipt_id(message: Message) -> Any:
    return message.attempt.receipt_id if message.attempt else message.receipt_id


def translation_json(row: Translation) -> dict[str, Any]:
    text = row.translated.get("text", "")
    return {
        "state": str(row.state),
        "language": row.language,
        "text": text,
        "html": _html(text, row.receipt),
        "limitations": row.translated.get("limitations", []),
        "explanations": row.translated.get("explanations", []),
    }


def _message_json(message: Message, receipt: Receipt | None, draft: DraftRecord | None) -> dict[str, Any]:
    attempt = message.attempt
    return {
        "id": message.pk,
        "kind": str(message.kind),
        "text": message.text,
        "html": _html(message.text, receipt, as_typed=message.kind != Message.Kind.AI) if attempt else None,
        "language": attempt.language
        if attempt and message.kind == Message.Kind.SYSTEM
        else language_of(message.text),
        "created_at": message.created_at.isoformat(),
        "purpose": None if attempt else message.purpose,
        "ai_consent": message.ai_consent,
        "quoted": bool(draft and draft.quoted),
        "approved": bool(attempt and message.kind == Message.Kind.AI and attempt.approved_by_id),
        "limitations": draft.limitations if draft else [],
        "helpful": message.helpful,
        "status": message.status or None,
        "notice": attempt.extras.get("notice") if attempt else None,
        "corrects": attempt.corrects.message.pk if attempt and attempt.corrects else None,
        "offers_person": bool(attempt and attempt.extras.get("offers_person")),
        "choices": likely_replies(attempt) if attempt else [],
        "related": receipt.related if receipt and message.kind == Message.Kind.SYSTEM else [],
    }


def _html(text: str, receipt: Receipt | None, *, as_typed: bool = False) -> str:
    evidence = [record.value for record in receipt.evidence.all()] if receipt else []
    return as_html(text, evidence, as_typed=as_typed)
