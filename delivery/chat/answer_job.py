"""The job that answers a conversation's open question, or hands it to a person."""

import logging
import re
from contextlib import suppress
from datetime import datetime

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from delivery.chat import offers
from delivery.chat.handoff import hand_off
from delivery.chat.outbox import begin_in, being_drafted, cancel, lock, say, target_of
from delivery.chat.transcript import as_turn, context_before, published
from delivery.ledger.reasons import Reason
from delivery.ledger.sending import release
from delivery.ledger.states import SYSTEM, Overtaken, move
from delivery.models import Account, Attempt, Conversation, Message
from delivery.models.attempts import State
from provenance.runtime.jobs import Queue, claim, job
from receipts.blockers import Code
from receipts.decisions import Decision
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline import decide
from receipts.requests import MAX_QUESTION

logger = logging.getLogger(__name__)

_COURTESY = re.compile(
    r"(?:\W*(?:hi|hello|hey|good (?:morning|afternoon|evening)"
    r"|(?:many )?thanks|thank you|(?:very|so) much|a lot"
    r"|こんにちは|こんばんは|おはよう|どうも|ありがとう|ございま(?:す|した)|助かりました)(?![a-z]))+\W*",
    re.IGNORECASE,
)


def awaiting_ai() -> QuerySet[Conversation]:
    return Conversation.objects.filter(state=Conversation.State.AI)


@job(Queue.DRAFT, rows=awaiting_ai)
def answer_conversation(conversation_id: str) -> None:
    claimed = claim(awaiting_ai(), conversation_id)
    if claimed is None:
        return
    conversation = Conversation.objects.select_related("account").get(pk=conversation_id)
    # Read before the lock, which on SQLite is everyone's. Any change to these takes the claim away.
    questions = list(
        published(conversation).filter(is_open=True, ai_consent=True).order_by("created_at", "id")
    )
    attempt = _start(conversation, claimed, questions, after_a_dead_run=being_drafted(conversation).exists())
    if attempt is None:
        return
    decision = None
    try:
        decision = _decide(conversation, attempt, questions)
    except Overtaken:
        return
    except (InterfaceError, OperationalError):
        raise  # the database is away; the question comes due again when the lease ends
    except Exception:
        logger.exception("Answering conversation %s failed", conversation_id)
    with suppress(Overtaken):
        _finish(conversation, attempt, decision)


def invite_a_question(conversation: Conversation, target: str) -> None:
    with translation.override(conversation.language):
        text = _("Ask a question whenever you like. Every answer comes with its sources.")
    say(conversation, text, target=target, slot="notice:courtesy", extras={"notice": "courtesy"})


@transaction.atomic
def _start(
    conversation: Conversation, claimed: datetime, questions: list[Message], *, after_a_dead_run: bool
) -> Attempt | None:
    """From here on the attempt is the claim: whoever supersedes this run cancels it."""
    if lock(conversation).due_at != claimed:
        return None
    if after_a_dead_run:
        cancel(being_drafted(conversation), Reason.SUPERSEDED)
    if questions and all(_COURTESY.fullmatch(question.text) for question in questions):
        invite_a_question(conversation, target_of(questions[-1]))
    elif questions:
        attempt, is_new = begin_in(
            conversation,
            target=target_of(questions[-1]),
            original=questions[-1].capture,
            extras=offers.with_an_answer(conversation),
        )
        if is_new:
            return attempt
    _close_questions(conversation)
    return None


def _decide(conversation: Conversation, attempt: Attempt, questions: list[Message]) -> Decision:
    account = conversation.account
    context = context_before(questions[0])
    inquiry = Inquiry(
        " ".join(question.text for question in questions)[-MAX_QUESTION:],
        questions[-1].purpose,
        audience=account.audience,
        may_clarify=False,
        via=Receipt.Via.CHAT,
        language=conversation.language,
        needs_review=account.mode == Account.Mode.REVIEW,
        other_purposes=[question.purpose for question in questions],
        context=[as_turn(message) for message in context],
        captures=[message.capture for message in (*context, *questions) if message.capture],
        max_characters=account.traits.answer_length,
    )

    def attach(receipt: Receipt) -> None:
        # Stored now, so that the asker can read the receipt while the answer is being worded.
        move(attempt, State.PREPARING, actor=SYSTEM, receipt=receipt)
        Message.objects.filter(pk__in=[question.pk for question in questions]).update(receipt=receipt)

    return decide(inquiry, attach)


@transaction.atomic
def _finish(conversation: Conversation, attempt: Attempt, decision: Decision | None) -> None:
    """Every branch moves the attempt, so a run that was overtaken rolls all of this back."""
    _close_questions(lock(conversation))
    reason = decision.receipt.stop_reason if decision else Code.DRAFT_FAILED
    if decision is None or decision.draft is None:
        move(attempt, State.CANCELLED, actor=SYSTEM, reason=reason)
        hand_off(conversation, reason, receipt=attempt.receipt)
    elif reason:
        move(
            attempt,
            State.HELD,
            actor=SYSTEM,
            reason=reason,
            text=decision.draft.answer,
            receipt=decision.receipt,
        )
    else:
        release(attempt, actor=SYSTEM, text=decision.draft.answer)


def _close_questions(conversation: Conversation) -> None:
    conversation.messages.filter(is_open=True).update(is_open=False)
    conversation.due_at = None
    conversation.save(update_fields=["due_at"])
