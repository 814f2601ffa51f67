"""The only place where an attempt is created or changes state. Every step is logged with it."""

from typing import Any

from django.db import IntegrityError, connection, transaction
from django.dispatch import Signal
from django.utils import timezone
from django_fsm import ConcurrentTransition, TransitionNotAllowed

from delivery.models import Account, Attempt, Conversation, Transition
from delivery.models.attempts import ANSWER_SLOT, RELEASED, State
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import lease_end
from provenance.text.characters import storable

MAX_LOGGED_REPLY = 4_000
SYSTEM = "counterfoil"

attempt_moved = Signal()  # with `attempt`, inside the transaction, while its conversation is locked


class Overtaken(Refused):
    """Someone else moved the attempt first."""


def begin(
    account: Account, target: str, *, actor: str, slot: str = ANSWER_SLOT, **fields: Any
) -> tuple[Attempt, bool]:
    """Takes the target. If an attempt already holds it, returns that one and False."""
    holders = Attempt.objects.filter(account=account, target=target, slot=slot).exclude(state__in=RELEASED)
    try:
        with transaction.atomic():
            attempt = Attempt.objects.create(
                account=account, target=target, slot=slot, **{"due_at": lease_end(), **fields}
            )
            Transition.objects.create(attempt=attempt, to_state=attempt.state, actor=actor)
    except IntegrityError:
        if holder := holders.first():
            return holder, False
        raise Overtaken("Another attempt on this target ended just now. Try again.") from None
    return attempt, True


def lock_conversation(attempt: Attempt) -> Conversation | None:
    """Locks come in one order, to avoid deadlock: conversation, account, attempt."""
    if attempt.conversation_id is None:
        return None
    return Conversation.objects.select_for_update().get(pk=attempt.conversation_id)


@transaction.atomic
def move(
    attempt: Attempt,
    to: str,
    *,
    actor: str,
    reason: str = "",
    detail: str = "",
    service_reply: str = "",
    **changes: Any,
) -> None:
    """Raises `Overtaken` unless the row is still as `attempt` was read. `to` may be the state it is in."""
    if connection.features.has_select_for_update:  # on SQLite the transaction itself is the lock
        lock_conversation(attempt)
    previous = attempt.state
    detail, service_reply = (
        "" if attempt.erased_at else storable(attempt.account.without_secrets(text))[:MAX_LOGGED_REPLY]
        for text in (detail, service_reply)
    )
    due_at = {State.PREPARING: lease_end(), State.RESERVED: timezone.now(), State.UNKNOWN: lease_end()}
    changes = {"reason": reason, "detail": detail, "due_at": due_at.get(State(to)), **changes}
    try:
        if to != previous:
            getattr(attempt, f"to_{to}")()
        for name, value in changes.items():
            setattr(attempt, name, value)
        attempt.save(update_fields=["state", "version", *changes])
    except (ConcurrentTransition, TransitionNotAllowed):
        raise Overtaken("Someone else has already acted on this delivery.") from None
    Transition.objects.create(
        attempt=attempt,
        from_state=previous,
        to_state=to,
        actor=actor,
        reason=reason,
        detail=detail,
        service_reply=service_reply,
    )
    if to != previous:
        attempt_moved.send(Attempt, attempt=attempt)
