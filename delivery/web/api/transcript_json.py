"""A conversation as its visitor may see it. A draft shows only once it has been sent."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeVar
from uuid import UUID

from django.db.models import Max, Q
from django.db.models.functions import Left

from delivery.chat.hours import next_opening, without_the_time
from delivery.chat.waiting import open_handoff, waits
from delivery.ledger.outgoing import likely_replies, shown_text
from delivery.ledger.suggested import NONE, offered_by, with_list
from delivery.models import Attempt, Conversation, Message
from delivery.web.api.json_shapes import (
    MessageJson,
    OfferedJson,
    SectionJson,
    StatusJson,
    SummaryJson,
    TranscriptJson,
    TranslationJson,
)
from delivery.web.api.reply_html import as_html
from provenance.runtime.sql import Select, rows, select
from provenance.text.characters import language_of
from receipts.door import Door
from receipts.exchange.json_shapes import EvidenceJson, ReceiptJson
from receipts.exchange.presenting import door_for, related_pages, shown_receipt
from receipts.models import ConflictRecord, DraftRecord, EvidenceRecord, Receipt, Translation
from receipts.policy.moderation import Moderator

Record = TypeVar("Record", EvidenceRecord, ConflictRecord)

TITLE_CHARACTERS = 80

_LAST_MESSAGE = """
    SELECT id, receipt_id FROM delivery_message WHERE conversation_id = %s ORDER BY id DESC LIMIT 1"""
_MESSAGES = Select(
    Message, "capture", "attempt", "attempt__written_by", "attempt__receipt", "attempt__receipt__draft"
)


def status_json(conversation: Conversation) -> StatusJson:
    with_ai = conversation.state == Conversation.State.AI
    is_untaken, opening = conversation.state == Conversation.State.WAITING, next_opening()
    handoff = open_handoff(conversation) if conversation.state == Conversation.State.STAFF else None
    return StatusJson.of(
        conversation,
        drafting=with_ai and conversation.due_at is not None,
        can_withdraw=is_untaken,
        in_queue=is_untaken and waits(conversation),
        staff_name=handoff.owner.first_name if handoff and handoff.owner else "",
        staff_back_at=opening if opening and (not with_ai or waits(conversation)) else None,
    )


def summary_json(conversation: Conversation) -> SummaryJson:
    questions = conversation.messages.filter(kind=Message.Kind.USER, capture__erased_at=None)
    return SummaryJson.of(
        conversation,
        title=questions.values_list(Left("capture__text", TITLE_CHARACTERS), flat=True).first() or "",
        **conversation.messages.exclude(kind=Message.Kind.USER).aggregate(
            last_reply_id=Max("pk", default=0),
            last_correction_id=Max("pk", filter=Q(attempt__corrects__isnull=False), default=0),
        ),
    )


def transcript_json(conversation: Conversation, after: int) -> TranscriptJson:
    """The status was read before the messages, so "not drafting" never comes without the answer."""
    status = status_json(conversation)
    # Most polls find nothing new, so this is the only query about messages that they make.
    [(last_id, last_receipt)] = rows(_LAST_MESSAGE, conversation.pk) or [(0, None)]
    later = "this.conversation_id = %s AND this.id > %s ORDER BY this.id"
    results = messages_json(_MESSAGES.where(later, conversation.pk, after)) if last_id > after else []
    receipt_ready = status.drafting and last_receipt is not None
    return TranscriptJson(results=results, status=status, receipt_ready=receipt_ready)


def messages_json(messages: Sequence[Message]) -> list[MessageJson]:
    # A question and its answer share a receipt, and the answer's copy came with its draft.
    receipts = {
        each.attempt.receipt.pk: each.attempt.receipt
        for each in messages
        if each.attempt and each.attempt.receipt
    }
    if unanswered := {each.receipt_id for each in messages if each.receipt_id} - receipts.keys():
        receipts |= Receipt.objects.in_bulk(unanswered)
    evidence, conflicts = _by_receipt(EvidenceRecord, receipts), _by_receipt(ConflictRecord, receipts)
    sent = {each.attempt.receipt_id for each in messages if each.attempt and each.kind == Message.Kind.AI}
    moderator = Moderator()
    doors = {pk: door_for(evidence[pk], moderator) for pk in (None, *receipts)}
    shown: dict[UUID | None, ReceiptJson] = {
        pk: shown_receipt(
            each,
            evidence[pk],
            conflicts[pk],
            doors[pk],
            draft=getattr(each, "draft", None) if pk in sent else None,
        )
        for pk, each in receipts.items()
    }
    results = []
    for message in messages:
        if attempt := message.attempt:
            pk = attempt.receipt_id
            results.append(_reply(message, attempt, shown.get(pk), evidence[pk], doors[pk]))
        else:
            results.append(_question(message, shown.get(message.receipt_id)))
    return results


def _by_receipt(model: type[Record], receipts: Collection[UUID]) -> dict[UUID | None, list[Record]]:
    records: dict[UUID | None, list[Record]] = defaultdict(list)
    for record in select(model).where("receipt_id IN %s ORDER BY id", receipts) if receipts else ():
        records[record.receipt_id].append(record)
    return records


def translation_json(row: Translation) -> TranslationJson:
    evidence = [record.value for record in row.receipt.evidence.all()]
    translated = Door(evidence).fields(row.translated)
    return TranslationJson.of(row, **translated, html=as_html(translated.get("text", ""), evidence))


def _question(message: Message, receipt: ReceiptJson | None) -> MessageJson:
    return MessageJson.of(
        message,
        text=message.text,
        language=language_of(message.text),
        receipt=receipt,
        status=message.status or None,
        pick=f"{message.offer.key}:{message.picked}" if message.offer else None,
    )


def _language(text: str, draft: DraftRecord | None) -> str:
    """A quotation is in its source's language, and a worded answer in the asker's."""
    return draft.receipt.language if draft and not draft.quoted else language_of(text)


def _reply(
    message: Message,
    attempt: Attempt,
    receipt: ReceiptJson | None,
    evidence: Sequence[EvidenceRecord],
    door: Door,
) -> MessageJson:
    is_ai, is_notice = message.kind == Message.Kind.AI, message.kind == Message.Kind.SYSTEM
    draft = getattr(attempt.receipt, "draft", None) if is_ai else None
    text, offered = shown_text(attempt, door), offered_by(attempt, door)
    # The chat says when staff are back under the last message, in the visitor's own time zone.
    worded = without_the_time(text, attempt.language) if is_notice else text
    return MessageJson.of(
        message,
        text=with_list(text, offered),
        language=attempt.language if is_notice else _language(text, draft),
        receipt=receipt,
        status=None,
        purpose=None,
        html=as_html(worded, [record.value for record in evidence], as_typed=not is_ai),
        author=attempt.written_by.first_name if attempt.written_by else "",
        quoted=bool(draft and draft.quoted),
        approved=is_ai and attempt.approved_by_id is not None,
        limitations=door.fields(draft.limitations) if draft else [],
        notice=attempt.extras.get("notice"),
        offers_person=attempt.is_offer or attempt.extras.get("offers_person", False),
        corrects=attempt.corrects.message.pk if attempt.corrects else None,
        choices=door.fields(likely_replies(attempt)),
        related=related_pages(attempt.receipt, door) if attempt.receipt and is_notice else [],
        suggestions=[OfferedJson.of(each) for each in offered],
        none_of_these=f"{attempt.key}:{NONE}" if attempt.is_offer else None,
        sections=_sections(receipt, draft.cited_ids) if receipt and draft and draft.quoted and text else [],
    )


def _sections(receipt: ReceiptJson, cited_ids: Sequence[str]) -> list[SectionJson]:
    standing = (each for each in receipt.evidence if each.status == EvidenceRecord.Status.CURRENT)
    return [
        SectionJson(evidence_id=each.id, html=as_html(each.excerpt, []))
        for each in standing
        if each.id in cited_ids and _says_more(each)
    ]


def _says_more(item: EvidenceJson) -> bool:
    """Whether the excerpt says more than was quoted. Headings, numbers and rules do not count."""
    rest = item.excerpt
    for span in reversed(item.spans):
        rest = rest[: span.start] + rest[span.end :]
    return any(line.lstrip()[:1] != "#" and any(map(str.isalpha, line)) for line in rest.splitlines())
