"""What happens in a conversation when the ledger publishes a reply in it, or stops one.

The ledger knows no questions or handoffs, and its jobs move attempts too, so this listens to its signal.
It hands off at once and not in a job, so that no other reply can go out between a stop and its handoff.
"""

from typing import Any

from django.dispatch import receiver

from delivery.chat import questions
from delivery.chat.handoff import hand_off
from delivery.ledger.reasons import FOR_STAFF, Reason
from delivery.ledger.states import attempt_moved
from delivery.models import Attempt, Conversation, Handoff, Message
from delivery.models.attempts import RELEASED, State
from provenance.runtime.sql_writes import insert


@receiver(attempt_moved)
def follow_the_ledger(attempt: Attempt, **signal: Any) -> None:
    conversation = attempt.conversation
    if conversation is None or attempt.is_ticket:
        return
    if attempt.state == State.VERIFIED:
        insert(Message(conversation=conversation, kind=attempt.kind, attempt=attempt))
        _close_its_questions(conversation, attempt)
        # With a second such step, a webhook told of the failure first, and it was handed off then.
        if (
            attempt.reason == Reason.NOT_DELIVERED
            and attempt.history.filter(reason=attempt.reason).count() == 1
        ):
            hand_off_the_undelivered(conversation, attempt)
    elif attempt.reason == Reason.ALREADY_REPLIED:  # it went out before a backup was restored
        _close_its_questions(conversation, attempt)
    elif attempt.state in (State.HELD, *RELEASED) and attempt.reason not in FOR_STAFF:
        _reopen_its_questions(conversation, attempt)


def hand_off_the_undelivered(conversation: Conversation, attempt: Attempt) -> None:
    questions.reopen(attempt)
    # A notice that the AI is back may fail too, and that must not undo the hand-back.
    if attempt.extras.get("notice") not in Handoff.Ending.values:
        hand_off(conversation, Reason.NOT_DELIVERED, receipt=attempt.receipt)


def _close_its_questions(conversation: Conversation, attempt: Attempt) -> None:
    if attempt.is_offer:
        questions.leave_at_suggestions(conversation, attempt)
    else:
        questions.close_as_answered(attempt)


def _reopen_its_questions(conversation: Conversation, attempt: Attempt) -> None:
    """A reply that is held, failed or rejected needs a person. One that was cancelled can be drafted anew."""
    asked = attempt.questions.all()
    if attempt.kind == Attempt.Kind.SYSTEM and not (attempt.is_offer or asked.exists()):
        return  # so the notice of a handoff never leads to another handoff
    needs_a_person = attempt.state != State.CANCELLED or attempt.reason == Reason.REJECTED
    if needs_a_person:
        questions.stop_on(asked)
    if attempt.state in RELEASED and not asked.update(answer=None) and not needs_a_person:
        return  # no question was reopened, and routing would interrupt a draft in progress
    if needs_a_person and attempt.reason not in (Reason.STAFF_REPLIED, Reason.REJECTED):
        hand_off(conversation, attempt.reason, receipt=attempt.receipt)
    else:
        questions.route(conversation)
