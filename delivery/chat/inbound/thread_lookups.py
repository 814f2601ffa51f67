"""Finding our own records from a channel's names for threads and messages."""

from django.db.models import QuerySet

from delivery.channels.chat import ChatChannel, ChatMessage, Scope, Thread
from delivery.channels.protocol import Post
from delivery.models import Account, Attempt, Conversation
from delivery.models.attempts import TICKETS, State
from provenance.captures import message_key
from provenance.models import Source


def conversation_key(thread: Thread, asker: str) -> str:
    return thread.key if thread.scope == Scope.DIRECT else f"{thread.key} {asker}"


def conversation_of(account: Account, message: ChatMessage) -> Conversation | None:
    key = conversation_key(message.thread, message.author_id)
    return account.conversations.exclude(key="").filter(key=key).first()


def conversations_in(account: Account, thread: Thread) -> QuerySet[Conversation]:
    if thread.scope == Scope.DIRECT:
        return account.conversations.exclude(key="").filter(key=thread.key)
    return account.conversations.filter(address__thread=thread.key)


def was_heard(account: Account, message: ChatMessage) -> bool:
    """Erasure leaves the source as a tombstone, so an erased message is not heard anew."""
    return Source.objects.filter(key=message_key(account.channel, account.name, message.id)).exists()


def attempt_behind(account: Account, channel: ChatChannel, message: ChatMessage) -> Attempt | None:
    """The attempt that made a message from our account. A post is stored before it is sent."""
    attempts = Attempt.objects.filter(~TICKETS, conversation__in=conversations_in(account, message.thread))
    unsettled = attempts.filter(state__in=[State.UNKNOWN, State.FAILED], erased_at=None).exclude(post={})
    # In this order, so that an attempt which is verified between the two queries is still found.
    return (
        next((attempt for attempt in unsettled if channel.is_copy(Post(**attempt.post), message)), None)
        or attempts.filter(remote_id=message.remote_id).exclude(remote_id="").first()
    )
