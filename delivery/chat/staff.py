"""What staff say in a conversation. Callers check permissions."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from delivery.chat.handoff import mark_replied
from delivery.chat.speaking import cancel, lock, say, unsent_drafts
from delivery.ledger import review
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken
from delivery.models import Attempt, Conversation
from receipts.models import Receipt
from receipts.requests import MAX_DRAFT, checked_text


def staff_turns(conversation: Conversation) -> int:
    """How often staff have spoken. A form carries this number, so that two people send one reply."""
    return conversation.attempts.filter(Q(kind=Attempt.Kind.STAFF) | Q(approved_by__isnull=False)).count()


@transaction.atomic
def reply(
    conversation: Conversation,
    text: str,
    *,
    by: User,
    turns_seen: int | None = None,
    receipt: Receipt | None = None,
) -> Attempt:
    """Replying takes the conversation, whether or not anyone pressed "take over"."""
    text = checked_text(text.replace("\r\n", "\n").strip(), name="reply", limit=MAX_DRAFT)
    turns = staff_turns(lock(conversation))
    if turns_seen is not None and turns_seen != turns:
        raise Overtaken(_("Someone else replied first. Read their reply before you send yours."))
    mark_replied(conversation, by=by)
    cancel(unsent_drafts(conversation), Reason.STAFF_REPLIED, actor=by.get_username())
    return say(
        conversation,
        text,
        slot=f"staff:{turns + 1}",
        actor=by.get_username(),
        kind=Attempt.Kind.STAFF,
        written_by=by,
        receipt=receipt,
    )


@transaction.atomic
def approve(attempt: Attempt, *, by: User, text_hash: str, edited_text: str | None = None) -> None:
    """Approves a held draft, in a conversation or in public."""
    if attempt.conversation:
        mark_replied(attempt.conversation, by=by)
    review.approve(attempt, by=by, text_hash=text_hash, edited_text=edited_text)
