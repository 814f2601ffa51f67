"""What was published in a conversation, and the part of it that a model may see."""

from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from delivery.chat.handoff import hand_off
from delivery.ledger.reasons import Reason
from delivery.ledger.states import attempt_moved
from delivery.models import Attempt, Conversation, Handoff, Message
from delivery.models.attempts import State
from receipts.values import Turn, Use

CONTEXT_MESSAGES = 8
CONTEXT_CHARACTERS = 1_000


def published(conversation: Conversation) -> QuerySet[Message]:
    """A message exists only once it was observed or verified, so no draft or note can be in here."""
    return conversation.messages.select_related("capture", "attempt")


def context_before(question: Message) -> list[Message]:
    """The last few messages, less those without consent or recalled, and less our replies to those."""
    earlier = published(question.conversation).filter(pk__lt=question.pk).exclude(kind=Message.Kind.SYSTEM)
    allowed, usable = False, []
    for message in reversed(earlier.order_by("-id")[:CONTEXT_MESSAGES]):
        if message.kind == Message.Kind.USER:
            allowed = bool(message.ai_consent and message.text and not message.recalled_at)
        if allowed and message.text and not message.recalled_at and not may_quote_the_withheld(message):
            usable.append(message)
    return usable


def may_quote_the_withheld(reply: Message) -> bool:
    """Staff read everything, so their reply may repeat any earlier message that no model may see."""
    if reply.kind != Message.Kind.STAFF:
        return False
    withheld = Q(ai_consent=False) | Q(recalled_at__isnull=False) | Q(capture__erased_at__isnull=False)
    earlier = Message.objects.filter(
        conversation=reply.conversation_id, kind=Message.Kind.USER, pk__lt=reply.pk
    )
    return earlier.filter(withheld).exists()


def as_turn(message: Message) -> Turn:
    return Turn(
        Use.ASKER if message.kind == Message.Kind.USER else Use.OUR_REPLY, message.text[:CONTEXT_CHARACTERS]
    )


@receiver(attempt_moved)
def follow_the_ledger(attempt: Attempt, **signal: Any) -> None:
    """A verified attempt joins the transcript. One that stopped must not leave the asker in silence."""
    conversation = attempt.conversation
    if conversation is None:
        return
    if attempt.state == State.VERIFIED:
        Message.objects.create(conversation=conversation, kind=attempt.kind, attempt=attempt)
        Conversation.objects.filter(pk=conversation.pk).update(updated_at=timezone.now())
    elif attempt.reason == Reason.STAFF_REPLIED:
        return  # the asker already has a person, and needs no notice
    elif attempt.state in (State.HELD, State.FAILED) and attempt.kind != Attempt.Kind.SYSTEM:
        handoff = hand_off(conversation, attempt.reason, receipt=attempt.receipt)
        Handoff.objects.filter(pk=handoff.pk, waiting_since=None).update(waiting_since=timezone.now())
