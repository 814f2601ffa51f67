"""What staff say in a conversation. Callers check permissions."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.chat.handoff import handoff_opened, mark_replied, take
from delivery.chat.outbox import cancel, expects_the_ai, lock, say, unsent_drafts
from delivery.ledger import review
from delivery.ledger.reasons import Reason
from delivery.ledger.states import SYSTEM, Overtaken, move
from delivery.models import Attempt, Conversation, Handoff, Message
from delivery.models.attempts import State
from provenance.models import Capture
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
def replied_in_channel(
    conversation: Conversation, capture: Capture, *, native_id: str, sent_at: datetime, is_for_them: bool
) -> None:
    """Someone answered outside the desk. A queued answer is held, in case staff still want it."""
    left_waiting = not is_for_them and expects_the_ai(lock(conversation))
    for queued in unsent_drafts(lock(conversation)).filter(state=State.RESERVED):
        move(queued, State.HELD, actor=SYSTEM, reason=Reason.STAFF_REPLIED)
    notices = conversation.attempts.filter(kind=Attempt.Kind.SYSTEM, state=State.RESERVED)
    cancel(notices, Reason.STAFF_REPLIED)
    if left_waiting:  # the remark may have been about something else, so someone must still look
        handoff_opened.send(Handoff, handoff=take(conversation, by=None))
        conversation.handoffs.filter(closed_at=None).update(waiting_since=timezone.now())
    else:
        mark_replied(conversation, by=None)
    conversation.messages.create(
        kind=Message.Kind.STAFF, capture=capture, native_id=native_id, created_at=sent_at
    )
    conversation.updated_at = timezone.now()
    conversation.save(update_fields=["updated_at"])


@transaction.atomic
def approve(attempt: Attempt, *, by: User, text_hash: str, edited_text: str | None = None) -> None:
    """Approves a held draft, in a conversation or in public."""
    if attempt.conversation and attempt.kind != Attempt.Kind.SYSTEM:  # letting a notice go answers nothing
        mark_replied(attempt.conversation, by=by)
    review.approve(attempt, by=by, text_hash=text_hash, edited_text=edited_text)
