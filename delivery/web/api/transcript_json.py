"""A conversation as its visitor may see it. A draft shows only once it has been sent."""

from collections.abc import Sequence
from typing import Any

from delivery.chat.hours import next_opening
from delivery.models import Conversation, Message
from delivery.web.api.markup import as_html
from provenance.text.characters import language_of
from receipts.models import DraftRecord, Receipt, Translation
from receipts.presenting import receipt_json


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


def messages_json(messages: Sequence[Message]) -> list[dict[str, Any]]:
    if not messages:
        return []
    ids = {_receipt_id(message) for message in messages} - {None}
    with_parts = Receipt.objects.select_related("draft").prefetch_related("evidence", "conflicts")
    receipts = with_parts.in_bulk(ids) if ids else {}
    sent = {_receipt_id(message) for message in messages if message.kind == Message.Kind.AI}
    drafts = {pk: getattr(receipt, "draft", None) for pk, receipt in receipts.items() if pk in sent}
    shown = {pk: receipt_json(receipt, draft=drafts.get(pk)) for pk, receipt in receipts.items()}
    results = []
    for message in messages:
        pk = _receipt_id(message)
        draft = drafts.get(pk) if message.kind == Message.Kind.AI else None
        results.append({**_message_json(message, receipts.get(pk), draft), "receipt": shown.get(pk)})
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
        "html": _html(message.text, receipt) if attempt else None,
        "language": language_of(message.text),
        "created_at": message.created_at.isoformat(),
        "purpose": None if attempt else message.purpose,
        "ai_consent": message.ai_consent,
        "quoted": bool(draft and draft.quoted),
        "approved": bool(attempt and message.kind == Message.Kind.AI and attempt.approved_by_id),
        "limitations": draft.limitations if draft else [],
        "helpful": message.helpful,
    }


def _html(text: str, receipt: Receipt | None) -> str:
    return as_html(text, [record.value for record in receipt.evidence.all()] if receipt else [])
