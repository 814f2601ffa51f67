"""A person answers in the channel itself. Whom they answered decides where the AI falls silent."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db.models import Max, Q

from delivery.channels.chat import ChatMessage, Scope
from delivery.chat import staff
from delivery.chat.inbound.thread_lookups import conversations_in
from delivery.chat.outbox import expects_the_ai
from delivery.models import Account, Conversation, Message
from provenance.captures import observe_message

# In a room, staff who name nobody are taken to answer whoever asked last, if that was this recent.
RECENTLY = timedelta(minutes=30)
CLOCK_RESOLUTION = timedelta(seconds=1)


def hear_staff(account: Account, message: ChatMessage, said_later: Collection[str]) -> None:
    if not message.text:
        return
    for number, conversation in enumerate(_answered(account, message, said_later)):
        capture = observe_message(
            channel=account.channel,
            account=account.name,
            native_id=f"{message.id}#{number}" if number else message.id,  # a capture is in one transcript
            text=message.text,
            author_id=message.author_id,
            is_ours=True,
            method="webhook or history",
            updated_at=message.edited_at,
        )
        is_for_them = message.thread.scope != Scope.ROOM or conversation.asker_id in message.mentions
        staff.replied_in_channel(
            conversation, capture, native_id=message.id, sent_at=message.sent_at, is_for_them=is_for_them
        )


def _answered(account: Account, message: ChatMessage, said_later: Collection[str]) -> Sequence[Conversation]:
    asked_before = Q(messages__kind=Message.Kind.USER, messages__created_at__lte=message.sent_at)
    later = Message.objects.filter(
        conversation__in=conversations_in(account, message.thread), native_id__in=said_later
    )
    asked_before &= ~Q(messages__in=later)
    askers = list(
        conversations_in(account, message.thread)
        .exclude(asker_id=message.author_id)
        .exclude(handoffs__closed_at__gt=message.sent_at + CLOCK_RESOLUTION)  # old news: handed back since
        .annotate(
            last_asked=Max("messages__created_at", filter=asked_before),
            turn=Max("messages", filter=asked_before),
        )
        .exclude(last_asked=None)
        .order_by("last_asked", "turn")
    )
    if named := [each for each in askers if each.asker_id in message.mentions]:
        return named
    if message.thread.scope != Scope.ROOM:
        return askers
    recent = [each for each in askers if each.last_asked >= message.sent_at - RECENTLY]
    return [each for each in recent if each is recent[-1] or expects_the_ai(each)]
