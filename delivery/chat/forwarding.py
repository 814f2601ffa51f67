"""Queuing a ticket for the account's help desk, asking where its reply should go, and saying how it went.

Callers hold the conversation's lock. A ticket's attempt holds no words of the conversation: the mail is
written as it leaves, so it has all that was said by then, and the ledger has no copy to erase.
"""

import re
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.channels.options import MAIL_ADDRESS
from delivery.chat import offers, questions
from delivery.chat.forward_job import send_ticket
from delivery.chat.hours import deadline
from delivery.chat.outbox import attempt_in, cancel, drafts_for, rows_of, say, target_of, unsent_drafts
from delivery.chat.tickets import (
    address_mark,
    for_the_team,
    has_news,
    has_this_address,
    is_in_this_handoff,
    last_ticket,
    needs_a_ticket,
)
from delivery.chat.waiting import waits
from delivery.ledger import review
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken, attempt_moved, lock_conversation, move
from delivery.models import Account, Attempt, Conversation, Message
from delivery.models.attempts import ADDRESS_SLOT, TICKET_SLOT, TICKETS, Extras, State
from provenance.errors import Refused
from provenance.runtime.limits import LimitReached, spend_each
from provenance.text.characters import fold

Status = Message.Status

TIME_TO_ADD = timedelta(minutes=2)  # for the asker to add details, change the address or withdraw
# Daily limits, because addresses are unverified and a help desk writes to one for every ticket.
CONVERSATIONS_PER_ADDRESS, MAILS_PER_CONVERSATION = 5, 10
_NOT_TO_BE_MAILED = (Reason.UNCONFIRMED, Reason.BOUNCED)  # the address may be a stranger's, or nobody's


def forward(conversation: Conversation, *, at_once: bool = False) -> None:
    """Takes the next step for an asker who waits: asks for what is missing, or queues the ticket."""
    if not conversation.goes_to_help_desk:
        return
    sent = last_ticket(conversation)
    if sent and conversation.state == Conversation.State.WAITING:
        _end_an_empty_wait(conversation, sent)
    with translation.override(conversation.language):
        if conversation.contact_email and needs_a_ticket(conversation):
            _queue(conversation, at_once=at_once)
        elif not waits(conversation):
            return
        elif conversation.contact_email:
            tell(conversation, "subject", _("What would you like to ask our team?"))
        else:
            tell(conversation, "address", _request_for_an_address(conversation))


@transaction.atomic
def leave_address(conversation: Conversation, address: str) -> None:
    """Stores the address for the team's reply. An empty one removes it."""
    help_desk = conversation.lock().account.help_desk
    if help_desk and address and not _may_get_the_reply(address, help_desk):
        raise Refused(_("The reply cannot go to that address. Please give another."))
    conversation.contact_email = address
    conversation.save(update_fields=["contact_email"])
    forward(conversation, at_once=True)


def takes_as_the_address(conversation: Conversation, message: Message) -> bool:
    """Takes an address only if it stands alone. One in a sentence may be a stranger's, who would get mail."""
    if conversation.account.traits.mailbox:  # the address is known, and a forged mail must not change it
        return False
    text = fold(message.text)
    addresses = set(re.findall(MAIL_ADDRESS, text)) if conversation.goes_to_help_desk else set()
    if not addresses or not (conversation.state == Conversation.State.WAITING or waits(conversation)):
        return False
    around = re.sub(MAIL_ADDRESS, "", text).replace("mailto:", "").replace("です", "")
    with translation.override(conversation.language):
        if len(addresses) > 1 or any(map(str.isalnum, around)):
            if not conversation.contact_email:
                hint = _("If the reply should go to that address, send it as a message of its own.")
                tell(conversation, "alone", hint)
            return False
        questions.close(rows_of([message]), Status.NO_QUESTION)
        try:
            leave_address(conversation, addresses.pop())
        except Refused as refusal:
            say(conversation, str(refusal), target=target_of(message), slot="notice:refused")
    return True


def review_ends_at(conversation: Conversation) -> datetime | None:
    """In review mode, a ticket waits until this time, so that staff can approve the held draft first."""
    if conversation.account.mode != Account.Mode.REVIEW:
        return None
    draft = unsent_drafts(conversation).filter(state=State.HELD).first()
    return deadline(draft.created_at) if draft else None


def tell(conversation: Conversation, event: str, text: str, *, extras: Extras | None = None) -> None:
    """Sends a notice once for each handoff, address and ticket. By mail, a queued ticket gets none."""
    if conversation.account.traits.mailbox and (
        event == "queued"
        or conversation.handoffs.filter(closed_at=None, reason__in=_NOT_TO_BE_MAILED).exists()
    ):
        return
    tickets = conversation.attempts.filter(TICKETS, state=State.VERIFIED).count()
    slot = f"{ADDRESS_SLOT}{event}:{conversation.handoffs.count()}:{tickets}:{address_mark(conversation)}"
    say(conversation, text, slot=slot, extras={"notice": f"ticket_{event}", **(extras or {})})


def tell_of_failure(conversation: Conversation) -> None:
    with translation.override(conversation.language):
        tell(conversation, "failed", _("This could not be passed on by email. A person will reply here."))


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
    forward(conversation, at_once=True)


def return_to_the_inbox(bounced: Attempt, conversation: Conversation) -> None:
    """Reopens a bounced ticket's questions. A retry would bounce too, so only the asker starts one."""
    arrived = conversation.attempts.filter(TICKETS, state=State.VERIFIED, pk__lt=bounced.pk).last()
    carried = (arrived.extras["through"] + 1 if arrived else 0, bounced.extras["through"])
    forwarded = conversation.messages.filter(status=Status.FORWARDED, pk__range=carried)
    forwarded.update(status=Status.STOPPED)
    questions.start_the_wait(conversation)
    questions.route(conversation)
    tell_of_failure(conversation)


@receiver(attempt_moved)
def follow_the_ticket(attempt: Attempt, **signal: Any) -> None:
    if not attempt.is_ticket or (conversation := attempt.conversation) is None:
        return
    if attempt.state == State.VERIFIED:
        _leave_the_inbox(attempt, conversation)
    elif attempt.reason in (Reason.REFUSED, Reason.ACCOUNT_STOPPED):
        tell_of_failure(conversation)


def _leave_the_inbox(ticket: Attempt, conversation: Conversation) -> None:
    """Closes the questions that the ticket carried. Later ones stay open, and get a ticket of their own."""
    sent = list(for_the_team(conversation).filter(pk__lte=ticket.extras["through"]))
    questions.close(rows_of(sent), Status.FORWARDED)
    cancel(drafts_for(conversation, sent), Reason.FORWARDED)
    if is_in_this_handoff(ticket, conversation):
        questions.restart_the_wait(conversation)
    if has_this_address(ticket, conversation):
        with translation.override(conversation.language):
            text = _("Sent to our team. The reply will come to %(address)s.")
            text %= {"address": conversation.contact_email}
            if conversation.state == Conversation.State.WAITING:
                text = _("%(notice)s Whatever you add here is sent to them too.") % {"notice": text}
            tell(conversation, "sent", text, extras=offers.with_a_ticket(conversation))
    forward(conversation)


def _request_for_an_address(conversation: Conversation) -> str:
    if conversation.account.traits.local:
        return _("Our team replies by email. Leave your address, and they will get this conversation.")
    return _("Our team replies by email. Send just your email address, and they will get this conversation.")


def _may_get_the_reply(address: str, help_desk: str) -> bool:
    """Our own addresses are refused, because the help desk would be writing to itself."""
    ours = re.findall(MAIL_ADDRESS, f"{help_desk} {settings.DEFAULT_FROM_EMAIL}".lower())
    return bool(re.fullmatch(MAIL_ADDRESS, address)) and address.lower() not in ours


def _end_an_empty_wait(conversation: Conversation, sent: Attempt) -> None:
    """Neither "thanks" nor another call for a person is worth a mail."""
    questions.close_small_talk(conversation)
    if has_news(conversation, sent) or not has_this_address(sent, conversation):
        return
    was_waiting = conversation.handoffs.filter(closed_at=None).exclude(waiting_since=None)
    if was_waiting.update(waiting_since=None):
        with translation.override(conversation.language):
            text = _("Our team has this conversation, and will reply to %(address)s.")
            tell(conversation, "known", text % {"address": conversation.contact_email})


def _queue(conversation: Conversation, *, at_once: bool) -> None:
    # A corrected address is in the inbox too, until the help desk has it.
    questions.start_the_wait(conversation)
    tickets = conversation.attempts.filter(TICKETS)
    queued = tickets.filter(state=State.RESERVED)
    cancel(queued.exclude(extras__reply_to=address_mark(conversation)), Reason.SUPERSEDED, actor="asker")
    review_end = review_ends_at(conversation)
    due_at = review_end or timezone.now() + (timedelta() if at_once else TIME_TO_ADD)
    # One that may have been sent holds the slot, so nothing follows it until a person has settled it.
    ticket = tickets.filter(state__in=[State.RESERVED, State.UNKNOWN]).first()
    if ticket is None:
        if not _is_within_the_limits(conversation):
            tell_of_failure(conversation)
            return
        ticket = attempt_in(
            conversation,
            kind=Attempt.Kind.SYSTEM,
            slot=f"{TICKET_SLOT}{tickets.filter(state=State.VERIFIED).count() + 1}",
            text=_("Ticket to %(address)s") % {"address": conversation.account.help_desk},
            extras={"reply_to": address_mark(conversation)},
        )
        move(ticket, State.RESERVED, due_at=due_at)
    elif ticket.state == State.RESERVED and (review_end or due_at < (ticket.due_at or due_at)):
        move(ticket, State.RESERVED, actor="asker", due_at=due_at)
    send_ticket.enqueue(ticket.pk)
    address = {"address": conversation.contact_email}
    if at_once or review_end:  # an approved draft is mailed to that address too
        tell(conversation, "queued", _("Our team will reply to %(address)s.") % address)
    else:
        text = _("In two minutes this goes to our team, who will reply to %(address)s.") % address
        tell(conversation, "queued", text, extras=offers.with_a_ticket(conversation))


def _is_within_the_limits(conversation: Conversation) -> bool:
    limits = {f"tickets-from:{conversation.pk}": MAILS_PER_CONVERSATION}
    if not conversation.attempts.filter(TICKETS, extras__reply_to=address_mark(conversation)).exists():
        mailbox = re.sub(r"\+.*(?=@)|\.", "", conversation.contact_email.lower())  # however it is spelled
        limits[f"tickets-for:{mailbox}"] = CONVERSATIONS_PER_ADDRESS
    try:
        with transaction.atomic():
            spend_each(limits, per=timedelta(days=1))
    except LimitReached:
        return False
    return True
