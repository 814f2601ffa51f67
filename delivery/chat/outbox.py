"""Saying something in a conversation, through the ledger. Callers hold the conversation's lock."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from delivery.ledger.sending import release
from delivery.ledger.states import SYSTEM, holder_of, move, store
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import BY_THE_AI, UNSENT, State
from provenance.runtime.sql import Sql
from provenance.runtime.sql_writes import update

# Small talk, trouble that got our offer of a person, and a request for one. None is a new question.
REMARKS = Q(status=Message.Status.NO_QUESTION) | Q(
    kind=Message.Kind.USER, receipt=None, status__in=[Message.Status.ANSWERED, Message.Status.STOPPED]
)


def target_of(question: Message) -> str:
    return f"message:{question.native_id}"


def attempt_in(
    conversation: Conversation, *, target: str = "", answering: Sequence[Message] = (), **fields: Any
) -> Attempt:
    """Stores an attempt as the reply to the questions in `answering`. The caller releases or holds it."""
    attempt = store(
        account=conversation.account,
        target=target or _own_target(conversation),
        conversation=conversation,
        address=conversation.address,
        language=conversation.language,
        **fields,
    )
    update(Message, Sql("id IN %s", [each.pk for each in answering]), answer_id=attempt.pk)
    return attempt


def say(conversation: Conversation, text: str, *, slot: str, target: str = "", **fields: Any) -> None:
    """Sends a notice. A slot that was used before sends nothing more."""
    if not holder_of(conversation.account, target or _own_target(conversation), slot):
        release(
            attempt_in(conversation, kind=Attempt.Kind.SYSTEM, target=target, slot=slot, text=text, **fields)
        )


def rows_of(messages: Iterable[Message]) -> QuerySet[Message]:
    return Message.objects.filter(pk__in=[each.pk for each in messages])


def unsent_drafts(conversation: Conversation) -> QuerySet[Attempt]:
    """AI answers that have not gone out, and that no person has approved and queued."""
    unsent = conversation.attempts.filter(BY_THE_AI, state__in=UNSENT)
    return unsent.exclude(state=State.RESERVED, approved_by__isnull=False)


def drafts_for(conversation: Conversation, asked: Sequence[Message]) -> QuerySet[Attempt]:
    """The unsent drafts for these questions. One that answers only a part is found by its target."""
    theirs = Q(questions__in=asked) | Q(target__in=[target_of(each) for each in asked])
    return unsent_drafts(conversation).filter(theirs).distinct()


def awaiting_choices(conversation: Conversation) -> QuerySet[Message]:
    """Questions that the AI may not read until the asker has given a purpose and consent."""
    waiting = conversation.messages.filter(status=Message.Status.OPEN, ai_consent=None, answer=None)
    return waiting if conversation.state == Conversation.State.AI else waiting.none()


def cancel(attempts: QuerySet[Attempt], reason: str, *, actor: str = SYSTEM) -> None:
    for attempt in attempts:
        move(attempt, State.CANCELLED, actor=actor, reason=reason)


def expects_the_ai(conversation: Conversation) -> bool:
    queued = unsent_drafts(conversation).exclude(state=State.HELD)
    return bool(conversation.due_at) or queued.exists() or awaiting_choices(conversation).exists()


def _own_target(conversation: Conversation) -> str:
    return f"conversation:{conversation.key or conversation.pk}"
