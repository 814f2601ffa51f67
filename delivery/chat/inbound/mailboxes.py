"""Reading a mailbox on a timer and before each send, and limiting what is sent to one address."""

from datetime import timedelta
from typing import cast

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from delivery.accounts import keep_renewed, note_contact
from delivery.channels.mailbox import Bounce, Mailbox
from delivery.channels.options import REPLIES_PER_SENDER
from delivery.channels.protocol import Channel, ChannelError, Post
from delivery.chat.inbound.inboxes import inbox_of
from delivery.chat.inbound.letters import hear_bounce, hear_letter, leave_to_a_person
from delivery.chat.outbox import awaiting_choices
from delivery.chat.questions import PROMPT_SLOT, unanswered
from delivery.ledger.preflight import Hold, before_sending
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken, move
from delivery.models import Account, Attempt, Conversation, Inbox, Message
from delivery.models.attempts import TICKETS, State
from provenance.runtime.jobs import Queue, chore, claim, job

READ_EVERY = timedelta(seconds=30)
PAUSE_AFTER_AN_ERROR = timedelta(minutes=5)  # providers lock a mailbox after many failed logins
REACH = timedelta(days=7)  # back from the last read, for a mail that is rescued from the spam folder
USUAL_REPLIES_PER_SENDER = 10
WAIT_FOR_CHOICES = timedelta(days=1)


@job(Queue.CHECK, rows=lambda: Account.with_adapter(Mailbox))
def poll_mailbox(account_id: int) -> None:
    if not claim(poll_mailbox.rows(), account_id):
        return
    account = Account.objects.get(pk=account_id)
    try:
        is_read = read_mailbox(account, cast(Mailbox, account.open_channel()))
        pause = READ_EVERY if is_read else timedelta()
        note_contact(account)
    except ChannelError as error:
        pause = PAUSE_AFTER_AN_ERROR
        note_contact(account, error)
    Account.objects.filter(pk=account_id).update(due_at=timezone.now() + pause)


def read_mailbox(account: Account, channel: Mailbox) -> bool:
    """Returns False if more is waiting. The cursor moves once every mail is applied, so none is lost."""
    inbox, now = inbox_of(account), timezone.now()
    row = Account.objects.filter(pk=account.pk)
    since = max(inbox.opened_at.replace(microsecond=0), inbox.listed_at - REACH)
    new = channel.new_mail(row.values_list("cursor", flat=True).get(), since=since)
    for item in new.items:
        if isinstance(item, Bounce):
            hear_bounce(account, item)
        else:
            hear_letter(account, channel, item)
    row.update(cursor=new.cursor)
    if new.renewed:
        keep_renewed(account, new.renewed)
    if not new.has_more:
        Inbox.objects.filter(pk=inbox.pk).update(listed_at=now)
    return not new.has_more


@before_sending
def limit_automatic_mail(attempt: Attempt, channel: Channel, post: Post) -> None:
    """No automatic mail answers a list or a program. A daily cap ends a loop with an undeclared program."""
    account, conversation = attempt.account, attempt.conversation
    if not (conversation and account.traits.mailbox) or attempt.written_by_id or attempt.approved_by_id:
        return
    sent = account.attempts.exclude(TICKETS).filter(
        conversation__asker_id=conversation.asker_id,
        sent_at__gte=timezone.now() - timedelta(days=1),
        state__in=[State.UNKNOWN, State.VERIFIED],
        written_by=None,
        approved_by=None,
    )
    if conversation.handoffs.filter(reason=Reason.INDIRECT_MAIL).exists():
        reason = Reason.INDIRECT_MAIL
    elif sent.count() >= int(account.option(REPLIES_PER_SENDER.name) or USUAL_REPLIES_PER_SENDER):
        reason = Reason.SENDER_CAP
    else:
        return
    if attempt.kind != Attempt.Kind.SYSTEM:
        raise Hold(reason)
    with transaction.atomic():
        move(attempt, State.CANCELLED, reason=reason)
        if conversation.state == Conversation.State.AI and unanswered(conversation).exists():
            leave_to_a_person(conversation, reason)
    raise Overtaken


@chore(Queue.CHECK, every=timedelta(minutes=10))
def stop_waiting_for_choices() -> None:
    """Many people never reply to an automatic mail, and they still expect an answer."""
    never_told = Q(
        conversation__attempts__slot__startswith=PROMPT_SLOT, conversation__attempts__state=State.FAILED
    )
    undecided = Message.objects.filter(
        Q(created_at__lt=timezone.now() - WAIT_FOR_CHOICES) | never_told,
        conversation__account__in=Account.with_adapter(Mailbox),
        conversation__state=Conversation.State.AI,
        status=Message.Status.OPEN,
        ai_consent=None,
    )
    for conversation in Conversation.objects.filter(pk__in=undecided.values("conversation")):
        with transaction.atomic():
            if awaiting_choices(conversation.lock()).exists():
                leave_to_a_person(conversation, Reason.NO_CHOICE)
