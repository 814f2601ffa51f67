"""What was published in a conversation, and the part of it that a model may see."""

from collections.abc import Sequence

from django.db.models import QuerySet

from delivery.models import Conversation, Message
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
