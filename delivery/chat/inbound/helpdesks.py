"""A help desk has its own idea of who holds a conversation. This keeps it and ours in step, both ways."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, cast

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from delivery.accounts import note_contact
from delivery.channels.chat import ChatChannel, ChatMessage, Helpdesk, Holder, Role
from delivery.channels.protocol import ChannelError
from delivery.chat import handoff, questions
from delivery.chat.inbound.thread_lookups import attempt_behind, conversation_of, conversations_in
from delivery.chat.reply_outcomes import hand_off_the_undelivered
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken, move
from delivery.models import Account, Attempt, Conversation, Handoff, HelpdeskTicket, Message
from delivery.models.attempts import State
from provenance.runtime.jobs import Queue, claim, job

TRY_AGAIN_AFTER = timedelta(minutes=1)


@receiver(post_save, sender=Handoff)
def queue_status_change(instance: Handoff, **signal: Any) -> None:
    if instance.conversation.account.has_adapter(Helpdesk):
        ticket, _ = HelpdeskTicket.objects.update_or_create(
            conversation=instance.conversation, defaults={"due_at": timezone.now()}
        )
        set_helpdesk_status.enqueue(ticket.pk)


@job(Queue.CHECK, rows=lambda: HelpdeskTicket.objects.all())
def set_helpdesk_status(ticket_id: int) -> None:
    """Unlike a post, a status can be set twice, so this is tried until it works."""
    lease = claim(set_helpdesk_status.rows(), ticket_id)
    if not lease:
        return
    row = HelpdeskTicket.objects.filter(pk=ticket_id)
    ticket = row.select_related("conversation__account").get()
    conversation, again = ticket.conversation, None
    is_for_the_team = conversation.state != Conversation.State.AI
    if is_for_the_team != bool(ticket.opened_at):
        old, new = (Holder.BOT, Holder.TEAM) if is_for_the_team else (Holder.TEAM, Holder.BOT)
        try:
            helpdesk = cast(Helpdesk, conversation.account.open_channel())
            if helpdesk.holder(conversation.address) == old:  # what an agent has closed stays closed
                helpdesk.give_to(new, conversation.address)
        except ChannelError as error:
            note_contact(conversation.account, error)
            again = timezone.now() + max(TRY_AGAIN_AFTER, timedelta(seconds=error.retry_after))
        else:
            row.update(opened_at=timezone.now() if is_for_the_team else None)
            again = timezone.now()  # the conversation may have changed hands during the call
    row.filter(due_at=lease).update(due_at=again)


def read_holder(account: Account, helpdesk: Helpdesk, message: ChatMessage) -> Holder:
    """A conversation that staff begin is theirs, though the help desk gives every new one to its bot."""
    holder = helpdesk.holder(message.thread.address)
    if holder != Holder.BOT or message.role != Role.STAFF or message.edited_at:
        return holder
    asked = Message.objects.filter(kind=Message.Kind.USER, created_at__lte=message.sent_at)
    if asked.filter(conversation__in=conversations_in(account, message.thread)).exists():
        return holder  # a reply, which is a handoff like any other
    helpdesk.give_to(Holder.TEAM, message.thread.address)
    return Holder.TEAM


def follow_holder(
    account: Account, channel: ChatChannel, message: ChatMessage, holder: Holder, read_at: datetime
) -> ChatMessage:
    """Returns the message as it is to be heard. `holder` was read no earlier than `read_at`."""
    conversation = conversation_of(account, message)
    if conversation and message.undelivered:
        _hear_of_failure(conversation.lock(), channel, message)
    if conversation and conversation.lock().state != Conversation.State.AI:
        # Only a status that was read after our own handoff arrived there says what the team wants.
        opened = HelpdeskTicket.objects.filter(conversation=conversation, opened_at__lt=read_at)
        is_handed_back = holder == Holder.BOT and message.addressed and bool(opened.update(opened_at=None))
        if holder == Holder.NOBODY:  # resolved, which is the team's word that nothing is left
            questions.close(questions.perhaps_answered(conversation), Message.Status.ANSWERED)
            questions.close(questions.unanswered(conversation), Message.Status.DISMISSED)
            questions.restart_the_wait(conversation)
        if is_handed_back:
            handoff.hand_back(conversation, by=None)
        return message
    is_ours = holder == Holder.BOT or (conversation is not None and _is_on_its_way_back(conversation))
    return message if is_ours or message.role != Role.PERSON else replace(message, addressed=False)


def give_way_to_the_team(attempt: Attempt, conversation: Conversation, helpdesk: Helpdesk) -> None:
    """Cancels the AI's post if an agent has silently taken the conversation in the help desk."""
    is_prompt = attempt.extras.get("notice") == "choices"
    if not (is_prompt or attempt.speaks_alone):
        return
    is_on_its_way_back = _is_on_its_way_back(conversation)  # first, or it could arrive between the two reads
    if helpdesk.holder(attempt.address) == Holder.BOT:
        return
    if is_on_its_way_back:
        raise ChannelError("The help desk has yet to give the conversation back to the bot.")
    with transaction.atomic():
        move(attempt, State.CANCELLED, reason=Reason.HANDED_OFF)
        handoff.take(conversation, by=None)
    raise Overtaken


def _hear_of_failure(conversation: Conversation, channel: ChatChannel, message: ChatMessage) -> None:
    """The attempt keeps its state, so nothing is sent again."""
    attempt = conversation.attempts.filter(remote_id=message.remote_id).first()
    attempt = attempt or attempt_behind(conversation.account, channel, message)  # its id is not known yet
    if attempt is None:
        handoff.hand_off(conversation, Reason.NOT_DELIVERED)
    elif not attempt.history.filter(reason=Reason.NOT_DELIVERED).exists():
        move(attempt, attempt.state, reason=Reason.NOT_DELIVERED)
        hand_off_the_undelivered(conversation, attempt)


def _is_on_its_way_back(conversation: Conversation) -> bool:
    tickets = HelpdeskTicket.objects.filter(conversation=conversation, opened_at__isnull=False)
    return tickets.filter(conversation__state=Conversation.State.AI).exists()
