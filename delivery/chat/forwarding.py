"""Queuing a ticket for the account's help desk, and asking where its reply should go.

Callers hold the conversation's lock. A ticket's attempt holds no words of the conversation: the mail is
written as it leaves, so it has all that was said by then, and the ledger has no copy to erase.
"""

import re
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.channels.options import MAIL_ADDRESS
from delivery.chat import offers, questions
from delivery.chat.hours import deadline
from delivery.chat.outbox import attempt_in, cancel, say, target_of, unsent_drafts
from delivery.chat.waiting import waits
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Step, move, take_steps
from delivery.models import Account, Attempt, Conversation, Message
from delivery.models.attempts import ADDRESS_SLOT, TICKET_SLOT, TICKETS, Extras, State
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import JOBS
from provenance.runtime.limits import LimitReached, spend_each
from provenance.text.characters import fold, sha256

Status = Message.Status

TIME_TO_ADD = timedelta(minutes=2)  # for more words, another address or the AI, where the address is known
# In a day. Nobody checks an address, and a help desk writes to it for every ticket.
CONVERSATIONS_PER_ADDRESS, MAILS_PER_CONVERSATION = 5, 10
_ADDRESS = re.compile(MAIL_ADDRESS)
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
    """An empty one takes the address back."""
    help_desk = conversation.lock().account.help_desk
    if help_desk and address and not _may_get_the_reply(address, help_desk):
        raise Refused(_("The reply cannot go to that address. Please give another."))
    conversation.contact_email = address
    conversation.save(update_fields=["contact_email"])
    forward(conversation, at_once=True)


def takes_as_the_address(conversation: Conversation, message: Message) -> bool:
    """Only an address on its own. One in a sentence may be a stranger's, who would get the transcript."""
    if conversation.account.traits.mailbox:  # the address is known, and a forged mail must not change it
        return False
    text = fold(message.text)
    addresses = set(_ADDRESS.findall(text)) if conversation.goes_to_help_desk else set()
    if not addresses or not (conversation.state == Conversation.State.WAITING or waits(conversation)):
        return False
    around = _ADDRESS.sub("", text).replace("mailto:", "").replace("です", "")
    with translation.override(conversation.language):
        if len(addresses) > 1 or any(map(str.isalnum, around)):
            if not conversation.contact_email:
                hint = _("If the reply should go to that address, send it as a message of its own.")
                tell(conversation, "alone", hint)
            return False
        questions.close(conversation.messages.filter(pk=message.pk), Status.NO_QUESTION)
        try:
            leave_address(conversation, addresses.pop())
        except Refused as refusal:
            say(conversation, str(refusal), target=target_of(message), slot="notice:refused")
    return True


def last_ticket(conversation: Conversation) -> Attempt | None:
    return conversation.attempts.filter(TICKETS, state=State.VERIFIED).exclude(reason=Reason.BOUNCED).last()


def needs_a_ticket(conversation: Conversation) -> bool:
    """There is something that the help desk has not had, or its ticket has an address that was corrected."""
    sent = last_ticket(conversation)
    if sent and conversation.state == Conversation.State.WAITING and not has_this_address(sent, conversation):
        return True
    return waits(conversation) and _has_news(conversation, sent)


def review_ends_at(conversation: Conversation) -> datetime | None:
    """A team that chose review mode has a held draft to itself, until the asker's wait is overdue."""
    if conversation.account.mode != Account.Mode.REVIEW:
        return None
    draft = unsent_drafts(conversation).filter(state=State.HELD).first()
    return deadline(draft.created_at) if draft else None


def is_in_this_handoff(ticket: Attempt, conversation: Conversation) -> bool:
    return conversation.handoffs.filter(closed_at=None, opened_at__lte=ticket.sent_at).exists()


def has_this_address(ticket: Attempt, conversation: Conversation) -> bool:
    return ticket.extras["reply_to"] == _mark(conversation)


def for_the_team(conversation: Conversation) -> QuerySet[Message]:
    """The open questions, less those that the AI has."""
    waiting = questions.unanswered(conversation)
    return waiting.filter(status=Status.LEFT) if conversation.state == Conversation.State.AI else waiting


def tell(conversation: Conversation, event: str, text: str, *, extras: Extras | None = None) -> None:
    """Once for each handoff, address and ticket. A mailbox does not announce a ticket before it goes."""
    if conversation.account.traits.mailbox and (
        event == "queued"
        or conversation.handoffs.filter(closed_at=None, reason__in=_NOT_TO_BE_MAILED).exists()
    ):
        return
    tickets = conversation.attempts.filter(TICKETS, state=State.VERIFIED).count()
    slot = f"{ADDRESS_SLOT}{event}:{conversation.handoffs.count()}:{tickets}:{_mark(conversation)}"
    say(conversation, text, slot=slot, extras={"notice": f"ticket_{event}", **(extras or {})})


def tell_of_failure(conversation: Conversation) -> None:
    with translation.override(conversation.language):
        tell(conversation, "failed", _("This could not be passed on by email. A person will reply here."))


def _request_for_an_address(conversation: Conversation) -> str:
    if conversation.account.traits.local:
        return _("Our team replies by email. Leave your address, and they will get this conversation.")
    return _("Our team replies by email. Send just your email address, and they will get this conversation.")


def _may_get_the_reply(address: str, help_desk: str) -> bool:
    """With one of our own, the help desk would be writing to itself."""
    ours = _ADDRESS.findall(f"{help_desk} {settings.DEFAULT_FROM_EMAIL}".lower())
    return bool(_ADDRESS.fullmatch(address)) and address.lower() not in ours


def _has_news(conversation: Conversation, sent: Attempt | None) -> bool:
    said = conversation.messages.filter(kind=Message.Kind.USER, recalled_at=None, capture__erased_at=None)
    unsent = said.filter(pk__gt=sent.extras["through"] if sent else 0).exclude(status=Status.NO_QUESTION)
    return unsent.exists() or for_the_team(conversation).exists()


def _end_an_empty_wait(conversation: Conversation, sent: Attempt) -> None:
    """Neither "thanks" nor another call for a person is worth a mail."""
    waiting = questions.unanswered(conversation)
    chatter = [each.pk for each in waiting if questions.asks_nothing(each)]
    questions.close(waiting.filter(pk__in=chatter), Status.NO_QUESTION)
    if _has_news(conversation, sent) or not has_this_address(sent, conversation):
        return
    was_waiting = conversation.handoffs.filter(closed_at=None).exclude(waiting_since=None)
    if was_waiting.update(waiting_since=None):
        with translation.override(conversation.language):
            text = _("Our team has this conversation, and will reply to %(address)s.")
            tell(conversation, "known", text % {"address": conversation.contact_email})


def _queue(conversation: Conversation, *, at_once: bool) -> None:
    # A corrected address is in the inbox too, until the help desk has it.
    conversation.handoffs.filter(closed_at=None, waiting_since=None).update(waiting_since=timezone.now())
    tickets = conversation.attempts.filter(TICKETS)
    queued = tickets.filter(state=State.RESERVED)
    cancel(queued.exclude(extras__reply_to=_mark(conversation)), Reason.SUPERSEDED, actor="asker")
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
            extras={"reply_to": _mark(conversation)},
        )
        take_steps(ticket, [Step(State.RESERVED)], {"due_at": due_at})
    elif ticket.state == State.RESERVED and (review_end or due_at < (ticket.due_at or due_at)):
        move(ticket, State.RESERVED, actor="asker", due_at=due_at)
    JOBS["send_ticket"].enqueue(ticket.pk)
    address = {"address": conversation.contact_email}
    if at_once or review_end:  # an approved draft is mailed to that address too
        tell(conversation, "queued", _("Our team will reply to %(address)s.") % address)
    else:
        text = _("In two minutes this goes to our team, who will reply to %(address)s.") % address
        tell(conversation, "queued", text, extras=offers.with_a_ticket(conversation))


def _is_within_the_limits(conversation: Conversation) -> bool:
    limits = {f"tickets-from:{conversation.pk}": MAILS_PER_CONVERSATION}
    if not conversation.attempts.filter(TICKETS, extras__reply_to=_mark(conversation)).exists():
        mailbox = re.sub(r"\+.*(?=@)|\.", "", conversation.contact_email.lower())  # however it is spelled
        limits[f"tickets-for:{mailbox}"] = CONVERSATIONS_PER_ADDRESS
    try:
        with transaction.atomic():
            spend_each(limits, per=timedelta(days=1))
    except LimitReached:
        return False
    return True


def _mark(conversation: Conversation) -> str:
    """Tells one conversation's addresses apart, and is too short to tell who they are."""
    return "a" + sha256(f"{conversation.pk} {conversation.contact_email.lower()}")[:6]
