"""The copy of staff's reply for a visitor who left an address."""

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from delivery.channels.plain_text import source_lines
from delivery.chat.questions import unanswered
from delivery.ledger.outgoing import outgoing
from delivery.models import Attempt, Conversation
from receipts.door import Door

# The address is not verified, so a stranger may get this. They get little of what the asker wrote.
MOST_QUESTIONS, LONGEST_QUESTION = 3, 200


def reply_email(attempt: Attempt) -> EmailMessage | None:
    """None once the address or the reply is gone."""
    conversation = attempt.conversation
    if not (conversation and conversation.contact_email) or attempt.erased_at:
        return None
    reply, questions = outgoing(attempt), _quoted_questions(attempt, conversation)
    with translation.override(attempt.language):
        subject = _("A reply to your question")
        asked = "\n".join([_("You asked:"), *questions]) if questions else ""
        footer = _("You left this address in our support chat. To answer, please go back to the chat.")
    # The link holds no token: the conversation opens only in the browser that began it.
    link = conversation.address.get("site") or settings.COUNTERFOIL_PUBLIC_URL
    parts = [f"{reply.label}:", reply.text, *reply.limitations, source_lines(reply), asked, footer, link]
    return EmailMessage(subject, "\n\n".join(filter(None, parts)), to=[conversation.contact_email])


def _quoted_questions(attempt: Attempt, conversation: Conversation) -> list[str]:
    """A reply that closes nothing, such as "One moment", quotes what is still open."""
    asked = attempt.questions.all() if attempt.questions.exists() else unanswered(conversation)
    standing = asked.filter(recalled_at=None, capture__erased_at=None).select_related("capture")
    door = Door()
    lines = (" ".join(door.text(question.text).split()) for question in standing[:MOST_QUESTIONS])
    return [f"> {Truncator(line).chars(LONGEST_QUESTION)}" for line in lines if line]
