"""Reading the thread just before a send, for whatever no webhook has told us yet."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import NoReturn

from django.db.models import Min
from django.utils import timezone

from delivery.channels.chat import ChatChannel, ChatMessage, Helpdesk, Role
from delivery.channels.mailbox import Mailbox
from delivery.channels.protocol import Channel, ChannelError, Outcome, Post, Presence
from delivery.channels.service import ServiceError
from delivery.chat.inbound.deletions import read_with_deletions
from delivery.chat.inbound.helpdesks import give_way_to_the_team
from delivery.chat.inbound.incoming_messages import hear_all
from delivery.chat.inbound.mailboxes import read_mailbox
from delivery.chat.inbound.thread_lookups import attempt_behind, was_heard
from delivery.ledger.preflight import before_sending
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken, move
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import State
from provenance.text.characters import fold

WAITS = (2, 10, 30, 60)  # seconds between tries to read, before the attempt is held
LOOK_BACK = timedelta(days=1)
MARGIN = timedelta(minutes=1)


@before_sending
def read_the_thread(attempt: Attempt, channel: Channel, post: Post) -> Post:
    """What is heard here may move the attempt, and the ledger sends none that has moved."""
    messages: list[ChatMessage] = []
    try:
        if isinstance(channel, Mailbox) or (isinstance(channel, Helpdesk) and attempt.address.get("private")):
            _look_for_a_copy(attempt, channel, post)
        if isinstance(channel, Mailbox) and not read_mailbox(attempt.account, channel):
            raise ServiceError("More mail is waiting to be read.", Outcome.NOT_NOW)
        if attempt.conversation and isinstance(channel, ChatChannel):
            messages = _catch_up(attempt, attempt.conversation, channel, post)
        elif isinstance(channel, Helpdesk):  # a note, which has no conversation
            messages = channel.read(attempt.address, since=attempt.created_at - LOOK_BACK)
    except ChannelError as error:
        _wait_or_hold(attempt, error)
    return replace(post, after=messages[-1].remote_id) if messages and isinstance(channel, Helpdesk) else post


def _catch_up(
    attempt: Attempt, conversation: Conversation, channel: ChatChannel, post: Post
) -> list[ChatMessage]:
    account, address = attempt.account, attempt.address
    since = _start_of_interest(attempt, conversation)
    if isinstance(channel, Helpdesk):  # it is not polled, so an earlier reply of staff's may be unheard
        since = min(since, attempt.created_at - LOOK_BACK)
    messages = read_with_deletions(account, channel, address.get("thread", ""), address, since)
    if copy := next((each for each in messages if _is_forgotten_copy(attempt, channel, post, each)), None):
        _cancel_as_sent(attempt, copy.remote_id)
    # A new question is left to its webhook, which may carry choices that history does not.
    news = [
        m
        for m in messages
        if m.recalled or m.role == Role.OUR_ACCOUNT or not m.addressed or was_heard(account, m)
    ]
    hear_all(account, channel, news)
    if isinstance(channel, Helpdesk):
        give_way_to_the_team(attempt, conversation, channel)
    return messages


def _look_for_a_copy(attempt: Attempt, channel: Channel, post: Post) -> None:
    """A ledger restored from a backup may have sent this already. No thread shows a note or a mail."""
    earlier = channel.find(post, remote_id="", since=attempt.created_at)
    if earlier.presence == Presence.COULD_NOT_CHECK:
        raise ChannelError(earlier.detail)
    if earlier.presence == Presence.FOUND:
        _cancel_as_sent(attempt, earlier.remote_id)


def _cancel_as_sent(attempt: Attempt, remote_id: str) -> NoReturn:
    move(attempt, State.CANCELLED, reason=Reason.ALREADY_REPLIED, detail=remote_id)
    raise Overtaken


def _wait_or_hold(attempt: Attempt, error: ChannelError) -> NoReturn:
    """Tries again later, and holds the attempt after the last try. A rate limit does not count as a try."""
    if isinstance(error, ServiceError) and error.outcome == Outcome.NOT_NOW:
        reason, seconds = Reason.NOT_NOW, error.retry_after
    elif (failures := attempt.history.filter(reason=Reason.COULD_NOT_CHECK).count()) < len(WAITS):
        reason, seconds = Reason.COULD_NOT_CHECK, WAITS[failures]
    else:
        raise error
    later = timezone.now() + timedelta(seconds=seconds)
    move(attempt, State.RESERVED, reason=reason, detail=str(error), due_at=later)
    raise Overtaken from None


def _start_of_interest(attempt: Attempt, conversation: Conversation) -> datetime:
    """When the question was asked, by the service's clock. After a restore that may be long ago."""
    questions = conversation.messages.filter(kind=Message.Kind.USER)
    if attempt.receipt_id and attempt.original_id:
        asked = questions.filter(receipt=attempt.receipt_id).aggregate(at=Min("created_at"))["at"]
    else:
        recent = questions.filter(created_at__gte=attempt.created_at - LOOK_BACK)
        asked = recent.values_list("created_at", flat=True).last()
    return min(asked or attempt.created_at, attempt.created_at - MARGIN)


def _is_forgotten_copy(attempt: Attempt, channel: ChatChannel, post: Post, message: ChatMessage) -> bool:
    """A ledger restored from a backup does not know all that it once sent."""
    if message.role != Role.OUR_ACCOUNT:
        return False
    if not message.key:
        return message.text == post.text and not attempt_behind(attempt.account, channel, message)
    # Staff replies are numbered, so after a restore one key can stand for other words.
    is_numbered = attempt.slot.startswith("staff:")
    return message.key == post.key and (not is_numbered or fold(attempt.text) in fold(message.text))
