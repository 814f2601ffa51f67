"""What staff say in a conversation. Callers check permissions."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from delivery.chat import questions
from delivery.chat.handoff import handoff_opened, mark_replied, take
from delivery.chat.outbox import attempt_in, cancel, drafts_for, expects_the_ai, rows_of, unsent_drafts
from delivery.chat.waiting import open_handoff
from delivery.ledger import review
from delivery.ledger.reasons import Reason
from delivery.ledger.sending import release
from delivery.ledger.states import Overtaken, move
from delivery.ledger.typed_text import typed_reply
from delivery.models import Attempt, Conversation, Handoff, Message
from delivery.models.attempts import State
from provenance.models import Capture
from receipts.models import Receipt

THE_REQUEST = 0  # in place of a question's id, for an asker who has only called a person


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
    closes: Collection[int] | None = None,
    receipt: Receipt | None = None,
) -> Attempt:
    """Replying takes the conversation, whether or not anyone pressed "take over".

    It answers the questions in `closes`, which may be empty. With None, it answers the only one that is open.
    """
    text = typed_reply(text)
    turns = staff_turns(conversation.lock())
    if turns_seen is not None and turns_seen != turns:
        raise Overtaken(_("Someone else replied first. Read their reply before you send yours."))
    take(conversation, by=by)
    waiting = list(questions.unanswered(conversation))
    closes = meant_by_an_answer(waiting) if closes is None else closes
    answering = [each for each in waiting if each.pk in closes]
    cancel(drafts_for(conversation, answering), Reason.STAFF_REPLIED, actor=by.get_username())
    attempt = attempt_in(
        conversation,
        text=text,
        slot=f"staff:{turns + 1}",
        actor=by.get_username(),
        answering=answering,
        kind=Attempt.Kind.STAFF,
        written_by=by,
        receipt=receipt,
    )
    release(attempt, actor=by.get_username())
    mark_replied(conversation, settles=bool(answering) or THE_REQUEST in closes)
    return attempt


def meant_by_an_answer(waiting: Sequence[Message]) -> list[int]:
    """What an answer closes when staff tick nothing."""
    return [each.pk for each in questions.only_question(waiting)] if waiting else [THE_REQUEST]


def only_called_a_person(conversation: Conversation) -> bool:
    calling = conversation.handoffs.filter(closed_at=None, waiting_since__isnull=False)
    return calling.exists() and not questions.unanswered(conversation).exists()


@transaction.atomic
def dismiss(
    conversation: Conversation, *, by: User, last_seen: int | None = None, closes: Collection[int] = ()
) -> None:
    """The questions in `closes` need no reply. With none named, that goes for all up to `last_seen`."""
    waiting = questions.unanswered(conversation.lock())
    if only_called_a_person(conversation):
        questions.restart_the_wait(conversation)
        return
    if closes:
        waiting = waiting.filter(pk__in=closes)
    elif last_seen is not None:
        waiting = waiting.filter(pk__lte=last_seen)
    _settle(conversation, list(waiting), Message.Status.DISMISSED, Reason.DISMISSED, by)


@transaction.atomic
def mark_answered(conversation: Conversation, question_id: int, *, by: User) -> None:
    """The last reply, which closed nothing or was written in the channel, did answer this question."""
    answered = list(questions.perhaps_answered(conversation.lock()).filter(pk=question_id))
    _settle(conversation, answered, Message.Status.ANSWERED, Reason.STAFF_REPLIED, by)
    last = conversation.messages.filter(kind=Message.Kind.STAFF).latest("pk")
    conversation.messages.filter(pk=question_id).update(answer=last.attempt)


@transaction.atomic
def replied_in_channel(
    conversation: Conversation, capture: Capture, *, native_id: str, sent_at: datetime, is_for_them: bool
) -> None:
    """Someone wrote outside the desk. A queued answer is held, in case staff still want it.

    Nothing there says which question is meant, or whether this is an answer at all, so none is closed
    and the wait goes on.
    """
    left_waiting = expects_the_ai(conversation.lock()) and not is_for_them
    for queued in unsent_drafts(conversation).filter(state=State.RESERVED, kind=Attempt.Kind.AI):
        move(queued, State.HELD, reason=Reason.STAFF_REPLIED)
    notices = conversation.attempts.filter(kind=Attempt.Kind.SYSTEM, state=State.RESERVED)
    cancel(notices, Reason.STAFF_REPLIED)
    handoff = take(conversation, by=None)
    conversation.messages.create(
        kind=Message.Kind.STAFF, capture=capture, native_id=native_id, created_at=sent_at
    )
    if left_waiting:  # the remark may have been about something else, so someone must still look
        handoff_opened.send(Handoff, handoff=handoff)
        return
    mark_replied(conversation, settles=False)


@transaction.atomic
def approve(attempt: Attempt, *, by: User, text_hash: str, edited_text: str | None = None) -> None:
    """Approves a held draft, in a conversation or in public. It answers only what it was written for."""
    # Letting a notice go answers nothing.
    conversation = attempt.conversation if attempt.kind != Attempt.Kind.SYSTEM else None
    if conversation:  # an agent who waits for an approver keeps the conversation
        current = open_handoff(conversation.lock())
        take(conversation, by=current.owner if current and current.owner else by)
    review.approve(attempt, by=by, text_hash=text_hash, edited_text=edited_text)
    if conversation:
        mark_replied(conversation, settles=True)


def _settle(
    conversation: Conversation, settled: Sequence[Message], status: Message.Status, reason: Reason, by: User
) -> None:
    if not questions.close(rows_of(settled), status):
        raise Overtaken(_("No question is open here any more."))
    cancel(drafts_for(conversation, settled), reason, actor=by.get_username())
    questions.restart_the_wait(conversation)
    questions.route(conversation)
