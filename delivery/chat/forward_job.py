"""Sending a ticket once, and what follows in its conversation. Until it is verified, the asker waits here."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Max, QuerySet
from django.dispatch import receiver
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.channels.mail.sending import submit_by_own_server
from delivery.chat import forwarding, offers, questions
from delivery.chat.handoff import restart_the_wait
from delivery.chat.outbox import cancel, drafts_for
from delivery.chat.ticket_mail import ticket_mail
from delivery.ledger import review
from delivery.ledger.reasons import Reason
from delivery.ledger.sending import record
from delivery.ledger.states import (
    Changes,
    Overtaken,
    Step,
    attempt_moved,
    lock_conversation,
    move,
    take_steps,
)
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import TICKETS, State
from provenance.runtime.jobs import Queue, claim, job

FIRST_WAIT, LONGEST_WAIT = 30, 1800  # in seconds, after a "not now"


def queued() -> QuerySet[Attempt]:
    return Attempt.objects.filter(TICKETS, state=State.RESERVED)


@job(Queue.SEND, rows=queued)
def send_ticket(attempt_id: int) -> None:
    if not claim(queued(), attempt_id):
        return
    ticket = Attempt.objects.get(pk=attempt_id)
    if mail := _commit_to_send(ticket):
        tries = ticket.history.filter(reason=Reason.NOT_NOW).count()
        sent = submit_by_own_server(mail.message())
        record(ticket, replace(sent, retry_after=min(FIRST_WAIT * 2**tries, LONGEST_WAIT)))


def confirm_arrived(ticket: Attempt, *, by: User) -> None:
    """Mail cannot be read back, so a named person's look at the help desk settles it."""
    if not ticket.is_ticket or ticket.state != State.UNKNOWN:
        raise Overtaken(_("This delivery is already settled."))
    message_id = ticket.post["message_id"]
    move(ticket, State.VERIFIED, actor=by.get_username(), reason=Reason.TICKET_SEEN, remote_id=message_id)


@transaction.atomic
def send_again(ticket: Attempt, *, by: User, what_was_checked: str) -> None:
    conversation = lock_conversation(ticket)
    if not (conversation and ticket.is_ticket):
        raise Overtaken(_("This delivery is already settled."))
    review.confirm_not_posted(ticket, by=by, what_was_checked=what_was_checked)
    forwarding.forward(conversation, at_once=True)


def return_to_the_inbox(bounced: Attempt, conversation: Conversation) -> None:
    """As after a refusal, only the asker makes a new try. One of our own would bounce again."""
    arrived = conversation.attempts.filter(TICKETS, state=State.VERIFIED, pk__lt=bounced.pk).last()
    carried = (arrived.extras["through"] + 1 if arrived else 0, bounced.extras["through"])
    forwarded = conversation.messages.filter(status=Message.Status.FORWARDED, pk__range=carried)
    forwarded.update(status=Message.Status.STOPPED)
    conversation.handoffs.filter(closed_at=None, waiting_since=None).update(waiting_since=timezone.now())
    questions.route(conversation)
    forwarding.tell_of_failure(conversation)


@receiver(attempt_moved)
def follow_the_ticket(attempt: Attempt, **signal: Any) -> None:
    if not attempt.is_ticket or (conversation := attempt.conversation) is None:
        return
    if attempt.state == State.VERIFIED:
        _leave_the_inbox(attempt, conversation)
    elif attempt.reason in (Reason.REFUSED, Reason.ACCOUNT_STOPPED):
        forwarding.tell_of_failure(conversation)


@transaction.atomic
def _commit_to_send(ticket: Attempt) -> EmailMessage | None:
    """The last look, under the lock that taking the conversation takes. Writes `unknown` if it is to go."""
    conversation = lock_conversation(ticket)
    ticket.refresh_from_db(fields=["state", "version", "extras"])
    if conversation is None or ticket.state != State.RESERVED:
        return None
    if reason := _reason_not_to_send(ticket, conversation):
        take_steps(ticket, [Step(State.CANCELLED, reason)], {})
        return None
    mail, about = ticket_mail(conversation)
    through = conversation.messages.aggregate(last=Max("pk", default=0))["last"]
    changes: Changes = {
        "extras": ticket.extras | {"through": through, "about": about},
        "post": {"to": mail.to, "message_id": mail.extra_headers["Message-ID"]},
        "sent_at": timezone.now(),
    }
    take_steps(ticket, [Step(State.UNKNOWN, Reason.SENDING)], changes)
    return mail


def _reason_not_to_send(ticket: Attempt, conversation: Conversation) -> str:
    if conversation.state == Conversation.State.STAFF:
        return Reason.HANDED_OFF
    if conversation.account.is_stopped or not conversation.account.help_desk:
        return Reason.ACCOUNT_STOPPED
    is_wanted = forwarding.has_this_address(ticket, conversation) and forwarding.needs_a_ticket(conversation)
    return "" if is_wanted else Reason.QUESTION_WITHDRAWN


def _leave_the_inbox(ticket: Attempt, conversation: Conversation) -> None:
    """What was said after the mail was written stays, and gets a mail of its own."""
    sent = list(forwarding.for_the_team(conversation).filter(pk__lte=ticket.extras["through"]))
    questions.close(conversation.messages.filter(pk__in=[each.pk for each in sent]), Message.Status.FORWARDED)
    cancel(drafts_for(conversation, sent), Reason.FORWARDED)
    if forwarding.is_in_this_handoff(ticket, conversation):
        restart_the_wait(conversation)
    if forwarding.has_this_address(ticket, conversation):
        with translation.override(conversation.language):
            text = _("Sent to our team. The reply will come to %(address)s.")
            text %= {"address": conversation.contact_email}
            if conversation.state == Conversation.State.WAITING:
                text = _("%(notice)s Whatever you add here is sent to them too.") % {"notice": text}
            forwarding.tell(conversation, "sent", text, extras=offers.with_a_ticket(conversation))
    forwarding.forward(conversation)
