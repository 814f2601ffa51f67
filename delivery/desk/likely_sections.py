"""The sections that may answer a question which waits for a person. Without consent nothing is searched."""

from dataclasses import replace

from django.db.models import QuerySet

from delivery.chat import questions
from delivery.chat.outbox import REMARKS
from delivery.chat.transcript import context_among, published
from delivery.chat.turns import MAX_FRAGMENTS, Asked
from delivery.models import Conversation, Message
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline.intent import known_intent
from receipts.pipeline.likely import likely_sections
from receipts.values import Evidence

MOST_QUESTIONS = 3


def with_consent() -> QuerySet[Message]:
    """What askers typed with consent, and have neither taken back nor withdrawn their consent from."""
    typed = Message.objects.filter(
        kind=Message.Kind.USER, offer=None, recalled_at=None, capture__erased_at=None
    )
    return typed.filter(ai_consent=True).exclude(purpose="").exclude(conversation__ai_consent=False)


def questions_to_help_with(conversation: Conversation) -> list[Message]:
    """The latest open questions. If the asker only called a person, it is what they had asked before."""
    theirs = (
        with_consent().filter(conversation=conversation).select_related("capture", "receipt").order_by("-id")
    )
    waiting = theirs.filter(pk__in=questions.unanswered(conversation))[:MAX_FRAGMENTS]
    # The parts of one question share a receipt.
    asked = {each.receipt_id or each.pk: each for each in reversed(waiting) if not is_remark(each)}
    if asked or not conversation.handoffs.filter(closed_at=None, first_reply_at=None).exists():
        return list(asked.values())[-MOST_QUESTIONS:]
    return list(theirs.exclude(REMARKS).exclude(receipt=None)[:1])


def is_remark(message: Message) -> bool:
    return not message.receipt_id and known_intent(message.text) is not None


def fragments_of(question: Message) -> list[Message]:
    if not question.receipt_id:
        return [question]
    same = with_consent().filter(conversation=question.conversation_id, receipt=question.receipt_id)
    return list(same.select_related("capture"))


def inquiry_about(conversation: Conversation, fragments: list[Message]) -> Inquiry:
    """The inquiry that the chat would make, except that the result always waits for staff."""
    earlier = (
        published(conversation).filter(pk__lt=fragments[0].pk, offer=None).exclude(kind=Message.Kind.SYSTEM)
    )
    context = context_among(list(earlier.order_by("-id")[:MAX_FRAGMENTS])[::-1])
    inquiry = Asked(fragments, context, more_wait=False).inquiry(conversation)
    return replace(inquiry, via=Receipt.Via.DESK, needs_review=True, may_clarify=False, may_discover=False)


def sections_for(conversation: Conversation, question: Message) -> list[Evidence]:
    fragments = fragments_of(question)
    understood_as = question.receipt.query if question.receipt else ""
    return likely_sections(inquiry_about(conversation, fragments), understood_as) if fragments else []
