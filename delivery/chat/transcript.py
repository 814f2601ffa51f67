"""What was published in a conversation, and the part of it that a model may see."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from delivery.chat import questions
from delivery.chat.handoff import hand_off
from delivery.ledger.reasons import FOR_STAFF, Reason
from delivery.ledger.states import attempt_moved
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import RELEASED, State
from receipts.values import Turn, Use

CONTEXT_MESSAGES = 8
CONTEXT_CHARACTERS = 1_000


def published(conversation: Conversation) -> QuerySet[Message]:
    """The transcript. A message exists only once it was observed or verified, so no draft is in it."""
    return conversation.messages.select_related("capture", "attempt")


def context_among(earlier: Sequence[Message]) -> list[Message]:
    """The last few messages, less those without consent or recalled, and less our replies to those."""
    allowed, usable = False, []
    for message in earlier[-CONTEXT_MESSAGES:]:
        if message.kind == Message.Kind.USER:
            allowed = bool(message.ai_consent and message.text and not message.recalled_at)
        if allowed and message.text and not message.recalled_at and not may_quote_the_withheld(message):
            usable.append(message)
    return usable


def may_quote_the_withheld(reply: Message) -> bool:
    """Staff read everything, so their reply may repeat any earlier message that no model may see."""
    if reply.kind != Message.Kind.STAFF:
        return False
    earlier = Message.objects.filter(
        conversation=reply.conversation_id, kind=Message.Kind.USER, pk__lt=reply.pk
    )
    return earlier.exclude(ai_consent=True, recalled_at=None, capture__erased_at=None).exists()


def as_turn(message: Message) -> Turn:
    return Turn(
        Use.ASKER if message.kind == Message.Kind.USER else Use.OUR_REPLY, message.text[:CONTEXT_CHARACTERS]
    )


@receiver(attempt_moved)
def follow_the_ledger(attempt: Attempt, **signal: Any) -> None:
    """A verified attempt joins the transcript and closes its questions. One that stopped reopens them.

    A stop usually hands off, whose notice passes through here in turn. It ends there, because a notice that
    holds no question never hands off.
    """
    conversation, is_verified = attempt.conversation, attempt.state == State.VERIFIED
    if conversation is None or attempt.is_ticket:
        return
    if is_verified:
        Message.objects.create(conversation=conversation, kind=attempt.kind, attempt=attempt)
    if is_verified and not attempt.is_offer:
        questions.close(attempt.questions.all(), Message.Status.ANSWERED)
    if attempt.is_offer and (is_verified or attempt.reason == Reason.ALREADY_REPLIED):
        questions.leave_at_suggestions(conversation, attempt)
    if attempt.state in (State.HELD, *RELEASED) and attempt.reason not in FOR_STAFF:
        _follow_a_stop(conversation, attempt)


def _follow_a_stop(conversation: Conversation, attempt: Attempt) -> None:
    asked = attempt.questions.all()
    if attempt.kind == Attempt.Kind.SYSTEM and not (attempt.is_offer or asked.exists()):
        return
    if attempt.reason == Reason.ALREADY_REPLIED:
        questions.close(asked, Message.Status.ANSWERED)
        return
    calls_a_person = attempt.state != State.CANCELLED or attempt.reason == Reason.REJECTED
    if calls_a_person:
        questions.stop_on(asked)
    if attempt.state in RELEASED and not asked.update(answer=None) and not calls_a_person:
        return  # no question was reopened, and routing would interrupt a draft in progress
    if calls_a_person and attempt.reason not in (Reason.STAFF_REPLIED, Reason.REJECTED):
        hand_off(conversation, attempt.reason, receipt=attempt.receipt)
    else:
        questions.route(conversation)
