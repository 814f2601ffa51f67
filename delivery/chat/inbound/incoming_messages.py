"""Applying a confirmed message. Hearing one twice, by webhook and again in history, changes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Q

from delivery.channels.chat import ChatChannel, ChatMessage, Choices, Role, Scope
from delivery.chat import consent
from delivery.chat.asker_messages import recall, revise
from delivery.chat.inbound.askers import PICK, hear_asker, is_for_us
from delivery.chat.inbound.inboxes import lock_inbox
from delivery.chat.inbound.staff_replies import hear_staff
from delivery.chat.inbound.thread_lookups import attempt_behind, conversation_of, conversations_in, was_heard
from delivery.chat.outbox import awaiting_choices
from delivery.models import Account, Message
from provenance.captures import message_key
from provenance.text.characters import storable


def hear_all(account: Account, channel: ChatChannel, messages: Sequence[ChatMessage]) -> None:
    """`messages` must be oldest first. Their order settles ties, since some services give whole seconds."""
    _follow_unmarked_edits(account, messages)
    # Most of a thread is old news. Sorting that out needs no lock, and webhooks must not wait for one.
    news = [position for position, each in enumerate(messages) if _may_be_news(account, channel, each)]
    if not news:
        return
    with transaction.atomic():
        for position in news:
            message = messages[position]
            later = [each.id for each in messages[position + 1 :] if each.sent_at == message.sent_at]
            _apply(account, message, later)


def _follow_unmarked_edits(account: Account, messages: Sequence[ChatMessage]) -> None:
    read = {each.id: each for each in messages if each.read_at and not each.recalled}
    if not read:
        return
    asked = Message.objects.filter(
        conversation__in=conversations_in(account, messages[0].thread),
        kind=Message.Kind.USER,
        created_at__gte=min(each.sent_at for each in read.values()),
        recalled_at=None,
        offer=None,
        capture__erased_at=None,
    ).exclude(capture__method=PICK)
    for known in asked.select_related("capture"):
        message, kept = read.get(known.native_id), known.capture
        if message and message.read_at and kept and message.read_at > kept.last_seen_at:
            text = storable(message.text).strip()
            if text and text != kept.text:
                revise(known, text, method="edit")


def _may_be_news(account: Account, channel: ChatChannel, message: ChatMessage) -> bool:
    if message.recalled:
        return True
    if message.role == Role.AUTOMATON:
        return False
    if message.role == Role.OUR_ACCOUNT and (message.key or attempt_behind(account, channel, message)):
        return False
    is_chatter = message.role == Role.PERSON and message.thread.scope == Scope.ROOM and not message.addressed
    if is_chatter and not message.choices.action:
        return False
    return bool(message.edited_at) or message.choices != Choices() or not was_heard(account, message)


def _apply(account: Account, message: ChatMessage, said_later: Collection[str]) -> None:
    lock_inbox(account)
    message = replace(message, text=storable(message.text).strip())
    if message.recalled:
        _hear_recall(account, message)
    elif was_heard(account, message):
        _hear_again(account, message)
    elif account.events.filter(recalled_id=message.id).exists():
        return
    elif message.role == Role.OUR_ACCOUNT:
        hear_staff(account, message, said_later)
    elif is_for_us(message, own := conversation_of(account, message)):
        hear_asker(account, message)
    elif message.role == Role.STAFF and not (own and message.thread.scope == Scope.THREAD):
        hear_staff(account, message, said_later)


def _hear_recall(account: Account, message: ChatMessage) -> None:
    source = message_key(account.channel, account.name, message.id)
    in_thread = Message.objects.filter(conversation__in=conversations_in(account, message.thread))
    theirs = Message.objects.filter(capture__source__key=source)
    ours = in_thread.filter(Q(native_id=message.id) | Q(attempt__remote_id=message.remote_id))
    for recalled in {*theirs, *ours}:
        recall(recalled)
        if awaiting_choices(recalled.conversation).exists():  # the prompt may have gone with the message
            consent.apply_choices(recalled.conversation)


def _hear_again(account: Account, message: ChatMessage) -> None:
    source = message_key(account.channel, account.name, message.id)
    known = Message.objects.filter(capture__source__key=source, recalled_at=None).first()
    if known is None or known.capture is None:
        return
    if (
        message.edited_at
        and message.text
        and message.edited_at > (known.capture.updated_at or known.created_at)
    ):
        revise(known, message.text, method="edit", updated_at=message.edited_at)
    # Polling can be first to a message, and find it without the choices that only its webhook carries.
    if message.choices != Choices() and awaiting_choices(known.conversation).filter(pk=known.pk).exists():
        consent.choose(known.conversation, message.choices, sent_at=message.sent_at)
