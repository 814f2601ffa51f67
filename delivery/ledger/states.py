"""The only place where an attempt is stored or changes state. Every step is logged with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict, Unpack

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _
from django_fsm import ConcurrentTransition, TransitionNotAllowed

from delivery.models import Account, Attempt, Conversation, Transition
from delivery.models.attempts import ANSWER_SLOT, RELEASED, Extras, State
from provenance.models import Capture
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import lease_end
from provenance.text.characters import storable
from receipts.models import Receipt

MAX_LOGGED_REPLY = 4_000
SYSTEM = "counterfoil"

attempt_moved = Signal()  # with `attempt`, inside the transaction, while its conversation is locked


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


@dataclass(frozen=True)
class Step:
    to: str
    reason: str = ""
    actor: str = SYSTEM
    detail: str = ""
    service_reply: str = ""


def begin(
    account: Account, target: str, *, actor: str, slot: str = ANSWER_SLOT, **fields: Any
) -> tuple[Attempt, bool]:
    """Takes the target. If an attempt already holds it, returns that one and False."""
    try:
        with transaction.atomic():
            attempt = Attempt.objects.create(
                account=account, target=target, slot=slot, **{"due_at": lease_end(), **fields}
            )
            Transition.objects.create(attempt=attempt, to_state=attempt.state, actor=actor)
    except IntegrityError:
        if holder := holder_of(account, target, slot):
            return holder, False
        raise Overtaken(_("Another attempt on this target ended just now. Try again.")) from None
    return attempt, True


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
    actor: str,
    reason: str = "",
    detail: str = "",
    service_reply: str = "",
    **changes: Unpack[Changes],
) -> None:
    """Raises `Overtaken` unless the row is still as `attempt` was read. `to` may be the state it is in."""
    lock_conversation(attempt)
    take_steps(attempt, [Step(to, reason, actor, detail, service_reply)], changes)


def take_steps(attempt: Attempt, steps: Sequence[Step], changes: Changes) -> None:
    """Writes the attempt once and logs every step. The caller holds the conversation's lock.

    An attempt that was never stored is inserted, so that a reply on the web chat costs two statements.
    """
    is_new, first_state = attempt.pk is None, attempt.state
    log = [Transition(attempt=attempt, to_state=first_state, actor=steps[0].actor)] if is_new else []
    try:
        log += [_take(attempt, step) for step in steps]
        fields = {"reason": log[-1].reason, "detail": log[-1].detail, "due_at": _next_due(attempt), **changes}
        for name, value in fields.items():
            setattr(attempt, name, value)
        attempt.save(update_fields=None if is_new else ["state", "version", *fields])
    except (ConcurrentTransition, TransitionNotAllowed):
        raise Overtaken(_("Someone else has already acted on this delivery.")) from None
    Transition.objects.bulk_create(log)
    if attempt.state != first_state:
        attempt_moved.send(Attempt, attempt=attempt)


def _take(attempt: Attempt, step: Step) -> Transition:
    previous = attempt.state
    if step.to != previous:
        getattr(attempt, f"to_{step.to}")()
    return Transition(
        attempt=attempt,
        from_state=previous,
        to_state=step.to,
        actor=step.actor,
        reason=step.reason,
        detail=_loggable(attempt, step.detail),
        service_reply=_loggable(attempt, step.service_reply),
    )


def _loggable(attempt: Attempt, text: str) -> str:
    if attempt.erased_at or not text:
        return ""
    return storable(attempt.account.without_secrets(text))[:MAX_LOGGED_REPLY]


def _next_due(attempt: Attempt) -> datetime | None:
    if attempt.state in (State.PREPARING, State.UNKNOWN):
        return lease_end()
    return timezone.now() if attempt.state == State.RESERVED else None
