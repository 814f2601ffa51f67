"""The only place where an attempt is stored or changes state. Every step is logged with it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypedDict, Unpack

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _
from django_fsm import ConcurrentTransition, TransitionNotAllowed

from delivery.models import Account, Attempt, Conversation, Transition
from delivery.models.attempts import ANSWER_SLOT, RELEASED, Extras, State
from provenance.errors import Refused
from provenance.models import Capture
from provenance.runtime.jobs import lease_end
from provenance.runtime.sql_writes import insert, insert_all
from provenance.text.characters import storable
from receipts.models import Receipt

MAX_LOGGED_REPLY = 4_000
SYSTEM = "counterfoil"

# Sent with `attempt` as the last act of `move`, inside the transaction, while the conversation is locked.
# The move is complete by then, so a receiver may use the ledger.
attempt_moved = Signal()


class Overtaken(Refused):
    """Someone else moved the attempt first."""


class Changes(TypedDict, total=False):
    """The fields of an attempt that a step may change."""

    step: str
    kind: str
    text: str
    language: str
    extras: Extras
    receipt: Receipt | None
    original: Capture | None
    written_by: User | None
    approved_by: User | None
    approved_hash: str
    target: str
    target_url: str
    address: Mapping[str, Any]
    post: Mapping[str, Any]
    remote_id: str
    remote_url: str
    sent_at: datetime
    due_at: datetime | None
    check_count: int
    last_checked_at: datetime


class Step(NamedTuple):
    to: str
    reason: str = ""
    actor: str = SYSTEM


def store(*, actor: str = SYSTEM, **fields: Any) -> Attempt:
    """Inserts an attempt. The database refuses it if another attempt holds its target and slot."""
    attempt = Attempt.objects.create(**fields)
    insert(Transition(attempt=attempt, to_state=State.PREPARING, actor=actor))
    return attempt


def store_cancelled(reason: str, **fields: Any) -> None:
    """Records a try that came to nothing. It never takes the target, which a later try may hold by now."""
    attempt = store(state=State.CANCELLED, reason=reason, **fields)
    attempt.history.create(from_state=State.PREPARING, to_state=State.CANCELLED, actor=SYSTEM, reason=reason)


def begin(account: Account, target: str, *, slot: str = ANSWER_SLOT, **fields: Any) -> tuple[Attempt, bool]:
    """Takes the target. If an attempt already holds it, returns that one and False."""
    try:
        with transaction.atomic():
            return store(account=account, target=target, slot=slot, **fields), True
    except IntegrityError:
        if holder := holder_of(account, target, slot):
            return holder, False
        raise Overtaken(_("Another attempt on this target ended just now. Try again.")) from None


def holder_of(account: Account, target: str, slot: str) -> Attempt | None:
    return (
        Attempt.objects.filter(account=account, target=target, slot=slot).exclude(state__in=RELEASED).first()
    )


def lock_conversation(attempt: Attempt) -> Conversation | None:
    if attempt.conversation is None:
        return None
    attempt.account = attempt.conversation.lock().account
    return attempt.conversation


@transaction.atomic
def move(
    attempt: Attempt,
    to: str,
    *,
    actor: str = SYSTEM,
    reason: str = "",
    detail: str = "",
    service_reply: str = "",
    locked: bool = False,
    through: Sequence[Step] = (),
    **changes: Unpack[Changes],
) -> None:
    """Raises `Overtaken` unless the row is still as `attempt` was read. `to` may be the state it is in.

    It locks the conversation first, unless the caller says that it is `locked` already. Steps in `through`
    come before the last, and are only checked and logged.
    """
    if not locked:
        lock_conversation(attempt)
    previous, detail, history = attempt.state, _loggable(attempt, detail), []
    try:
        for step in (*through, Step(to, reason, actor)):
            history.append(
                Transition(
                    attempt=attempt,
                    from_state=attempt.state,
                    to_state=step.to,
                    actor=step.actor,
                    reason=step.reason,
                )
            )
            if step.to != attempt.state:
                getattr(attempt, f"to_{step.to}")()
        fields = {"reason": reason, "detail": detail, "due_at": _next_due(attempt), **changes}
        for name, value in fields.items():
            setattr(attempt, name, value)
        attempt.save(update_fields=["state", "version", *fields])
    except (ConcurrentTransition, TransitionNotAllowed):
        raise Overtaken(_("Someone else has already acted on this delivery.")) from None
    history[-1].detail, history[-1].service_reply = detail, _loggable(attempt, service_reply)
    insert_all(Transition, history)
    if to != previous:
        attempt_moved.send(Attempt, attempt=attempt)


def _loggable(attempt: Attempt, text: str) -> str:
    if attempt.erased_at or not text:
        return ""
    return storable(attempt.account.without_secrets(text))[:MAX_LOGGED_REPLY]


def _next_due(attempt: Attempt) -> datetime | None:
    if attempt.state in (State.PREPARING, State.UNKNOWN):
        return lease_end()
    return timezone.now() if attempt.state == State.RESERVED else None
