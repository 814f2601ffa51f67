"""What a conversation's help desk has been sent, and whether it needs another ticket."""

from django.db.models import QuerySet

from delivery.chat import questions
from delivery.chat.waiting import waits
from delivery.ledger.reasons import Reason
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import TICKETS, State
from provenance.credentials import keyed_hash

Status = Message.Status


def last_ticket(conversation: Conversation) -> Attempt | None:
    return conversation.attempts.filter(TICKETS, state=State.VERIFIED).exclude(reason=Reason.BOUNCED).last()


def needs_a_ticket(conversation: Conversation) -> bool:
    """There is something that the help desk has not had, or its ticket has an address that was corrected."""
    sent = last_ticket(conversation)
    if sent and conversation.state == Conversation.State.WAITING and not has_this_address(sent, conversation):
        return True
    return waits(conversation) and has_news(conversation, sent)


def is_in_this_handoff(ticket: Attempt, conversation: Conversation) -> bool:
    return conversation.handoffs.filter(closed_at=None, opened_at__lte=ticket.sent_at).exists()


def has_this_address(ticket: Attempt, conversation: Conversation) -> bool:
    return ticket.extras["reply_to"] == address_mark(conversation)


def for_the_team(conversation: Conversation) -> QuerySet[Message]:
    """The open questions, except those that the AI is answering."""
    waiting = questions.unanswered(conversation)
    return waiting.filter(status=Status.LEFT) if conversation.state == Conversation.State.AI else waiting


def has_news(conversation: Conversation, sent: Attempt | None) -> bool:
    """Whether a question is open, or the asker has said more than the ticket `sent` carried."""
    said = conversation.messages.filter(kind=Message.Kind.USER, recalled_at=None, capture__erased_at=None)
    unsent = said.filter(pk__gt=sent.extras["through"] if sent else 0).exclude(status=Status.NO_QUESTION)
    return unsent.exists() or for_the_team(conversation).exists()


def address_mark(conversation: Conversation) -> str:
    """A hash that tells a conversation's addresses apart, and outlasts their erasure."""
    return "a" + keyed_hash(f"{conversation.pk} {conversation.contact_email.lower()}")[:6]
