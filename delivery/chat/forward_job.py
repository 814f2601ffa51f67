"""Sending a ticket once. Until it is verified, its questions stay in our inbox."""

from dataclasses import replace

from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from delivery.channels.mail.sending import submit_by_own_server
from delivery.chat import tickets
from delivery.chat.ticket_mail import ticket_mail
from delivery.ledger.reasons import Reason
from delivery.ledger.sending import record
from delivery.ledger.states import Changes, lock_conversation, move
from delivery.models import Attempt, Conversation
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


@transaction.atomic
def _commit_to_send(ticket: Attempt) -> EmailMessage | None:
    """The last check, under the lock that staff take to claim it. Writes `unknown` if it is to go."""
    conversation = lock_conversation(ticket)
    ticket.refresh_from_db(fields=["state", "version", "extras"])
    if conversation is None or ticket.state != State.RESERVED:
        return None
    if reason := _reason_not_to_send(ticket, conversation):
        move(ticket, State.CANCELLED, reason=reason)
        return None
    mail, about = ticket_mail(conversation)
    through = conversation.messages.aggregate(last=Max("pk", default=0))["last"]
    changes: Changes = {
        "extras": ticket.extras | {"through": through, "about": about},
        "post": {"to": mail.to, "message_id": mail.extra_headers["Message-ID"]},
        "sent_at": timezone.now(),
    }
    move(ticket, State.UNKNOWN, reason=Reason.SENDING, **changes)
    return mail


def _reason_not_to_send(ticket: Attempt, conversation: Conversation) -> str:
    if conversation.state == Conversation.State.STAFF:
        return Reason.HANDED_OFF
    if conversation.account.is_stopped or not conversation.account.help_desk:
        return Reason.ACCOUNT_STOPPED
    is_wanted = tickets.has_this_address(ticket, conversation) and tickets.needs_a_ticket(conversation)
    return "" if is_wanted else Reason.QUESTION_WITHDRAWN
