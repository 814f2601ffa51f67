"""Where no event tells of a deletion, a message that a complete read does not show has been deleted."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from delivery.channels.chat import PRESS, ChatChannel, ChatMessage, Scope, Thread
from delivery.models import Account, Message


def standing_questions(account: Account, thread_key: str, since: datetime) -> QuerySet[Message]:
    return Message.objects.filter(
        conversation__account=account,
        conversation__address__thread=thread_key,
        kind=Message.Kind.USER,
        recalled_at=None,
        created_at__gte=since,
    ).exclude(native_id__startswith=PRESS)


def read_with_deletions(
    account: Account, channel: ChatChannel, thread_key: str, address: Mapping[str, Any], since: datetime
) -> list[ChatMessage]:
    if not account.traits.polls_changes:
        return channel.read(address, since=since)
    # Before the read, or a question that arrived during it would look deleted.
    known = dict(standing_questions(account, thread_key, since).values_list("native_id", "created_at"))
    messages = channel.read(address, since=since)
    thread, gone = Thread(thread_key, Scope.THREAD, address), known.keys() - {each.id for each in messages}
    return [
        *(ChatMessage(each, each, thread, known[each], recalled=True) for each in sorted(gone)),
        *messages,
    ]
