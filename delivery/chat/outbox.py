"""Saying something in a conversation, through the ledger. Callers hold the conversation's lock."""

from typing import Any

from django.db.models import QuerySet

from delivery.ledger.sending import release
from delivery.ledger.states import SYSTEM, begin, move
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import UNSENT, State


def lock(conversation: Conversation) -> Conversation:
    """Locks the row until the transaction ends, and refreshes `conversation` from it."""
    account = conversation.account
    conversation.refresh_from_db(from_queryset=Conversation.objects.select_for_update())
    conversation.account = account
    return conversation


def target_of(question: Message) -> str:
    return f"message:{question.native_id}"


def begin_in(
    conversation: Conversation, *, target: str = "", actor: str = SYSTEM, **fields: Any
) -> tuple[Attempt, bool]:
    return begin(
        conversation.account,
        target or f"conversation:{conversation.key or conversation.pk}",
        actor=actor,
        conversation=conversation,
        address=conversation.address,
        language=conversation.language,
        **fields,
    )


def say(conversation: Conversation, text: str, *, slot: str, actor: str = SYSTEM, **fields: Any) -> Attempt:
    """Sends a notice, or with `kind` a staff message. A slot that was used before sends nothing more."""
    fields.setdefault("kind", Attempt.Kind.SYSTEM)
    attempt, is_new = begin_in(conversation, slot=slot, actor=actor, text=text, **fields)
    if is_new:
        release(attempt, actor=actor)
    return attempt


def unsent_drafts(conversation: Conversation) -> QuerySet[Attempt]:
    """AI answers that have not gone out, and that no person has approved and queued."""
    unsent = conversation.attempts.filter(kind=Attempt.Kind.AI, state__in=UNSENT)
    return unsent.exclude(state=State.RESERVED, approved_by__isnull=False)


def being_drafted(conversation: Conversation) -> QuerySet[Attempt]:
    return conversation.attempts.filter(kind=Attempt.Kind.AI, state=State.PREPARING)


def awaiting_choices(conversation: Conversation) -> QuerySet[Message]:
    """Questions that nothing may read until the asker has given a purpose and consent."""
    standing = conversation.messages.filter(recalled_at=None, capture__erased_at=None)
    return standing.filter(kind=Message.Kind.USER, ai_consent=None)


def cancel(attempts: QuerySet[Attempt], reason: str, *, actor: str = SYSTEM) -> None:
    for attempt in attempts:
        move(attempt, State.CANCELLED, actor=actor, reason=reason)


def expects_the_ai(conversation: Conversation) -> bool:
    queued = unsent_drafts(conversation).exclude(state=State.HELD)
    return bool(conversation.due_at) or queued.exists() or awaiting_choices(conversation).exists()
