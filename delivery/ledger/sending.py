"""Sending once. "May have been sent" is committed before the call, and nothing here retries a post."""

import logging
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from delivery.channels.protocol import Channel, Outcome, Post, Sent
from delivery.ledger.outgoing import outgoing
from delivery.ledger.preflight import CHECKS, held_on_failure
from delivery.ledger.reasons import Reason
from delivery.ledger.reconciling import read_back
from delivery.ledger.states import SYSTEM, Changes, Overtaken, Step, lock_conversation, move
from delivery.models import Account, Attempt, Conversation
from delivery.models.attempts import TICKETS, State
from provenance.runtime.jobs import Queue, claim, job
from provenance.text.characters import storable
from receipts.blockers import Code
from receipts.records.originals import outdated_ids

logger = logging.getLogger(__name__)


def reserved() -> QuerySet[Attempt]:
    return Attempt.objects.filter(~TICKETS, state=State.RESERVED)


@transaction.atomic
def release(attempt: Attempt, *, actor: str = SYSTEM, reason: str = "", **changes: Unpack[Changes]) -> None:
    """Queues a checked attempt. On the web chat, posting is an insert, so it is verified at once."""
    lock_conversation(attempt)
    for name, value in changes.items():  # so that what will be stored is what is checked
        setattr(attempt, name, value)
    is_local = attempt.account.traits.local
    stop = is_local and _reason_to_stop(attempt)  # before the move: an account is locked before an attempt
    if is_local and not stop:
        steps = [Step(State.RESERVED, reason, actor), Step(State.UNKNOWN, Reason.SENDING)]
        changes |= {"sent_at": timezone.now(), "remote_id": attempt.key}
        move(attempt, State.VERIFIED, reason=Reason.READ_BACK, locked=True, through=steps, **changes)
        return
    move(attempt, State.RESERVED, actor=actor, reason=reason, locked=True, **changes)
    if stop:
        _stop(attempt, stop)
    else:
        send_attempt.enqueue(attempt.pk)


@job(Queue.SEND, rows=reserved)
def send_attempt(attempt_id: int) -> None:
    if not claim(reserved(), attempt_id):
        return
    attempt = reserved().select_related("account").filter(pk=attempt_id).first()
    if attempt is None:
        return
    with suppress(Overtaken):
        with held_on_failure(attempt, on_crash=Reason.COULD_NOT_CHECK):
            channel = attempt.account.open_channel()
            post = channel.compose(outgoing(attempt))
            for check in CHECKS:
                post = check(attempt, channel, post) or post
        if attempt.state == State.RESERVED and _commit_to_send(attempt, post):
            record(attempt, _call(channel, post))


@transaction.atomic
def _commit_to_send(attempt: Attempt, post: Post) -> bool:
    """The last check, under the lock that a handoff takes. True once `unknown` is written."""
    if not lock_conversation(attempt):
        attempt.account.refresh_from_db()  # so that the stop switch acts on what is already queued
    if stop := _reason_to_stop(attempt):
        _stop(attempt, stop)
        return False
    move(attempt, State.UNKNOWN, reason=Reason.SENDING, post=asdict(post), sent_at=timezone.now())
    return True


def _stop(attempt: Attempt, reason: str) -> None:
    move(attempt, State.CANCELLED if reason == Reason.HANDED_OFF else State.HELD, reason=reason)


def _reason_to_stop(attempt: Attempt) -> str:
    account, conversation = attempt.account, attempt.conversation
    if conversation and attempt.speaks_alone and conversation.state != Conversation.State.AI:
        return Reason.HANDED_OFF
    if attempt.erased_at:
        return Reason.ERASED
    if attempt.kind == Attempt.Kind.AI and attempt.receipt and outdated_ids(attempt.receipt):
        return Code.EVIDENCE_CHANGED
    if account.traits.local and attempt.kind != Attempt.Kind.AI:
        return ""  # a visitor must still hear that a person is coming, and hear from that person
    if account.is_stopped:
        return Reason.ACCOUNT_STOPPED
    return Reason.DAILY_CAP if account.daily_cap is not None and _is_at_its_cap(account) else ""


def _is_at_its_cap(account: Account) -> bool:
    """Notices do not count. The account is locked, so that the cap is exact."""
    cap = Account.objects.select_for_update(no_key=True).get(pk=account.pk).daily_cap
    recent = account.attempts.filter(
        sent_at__gte=timezone.now() - timedelta(days=1), state__in=[State.UNKNOWN, State.VERIFIED]
    )
    return cap is not None and recent.exclude(kind=Attempt.Kind.SYSTEM).count() >= cap


def _call(channel: Channel, post: Post) -> Sent:
    try:
        return channel.send(post)
    except Exception as error:  # a bug in an adapter says nothing about whether the post landed
        logger.exception("The adapter crashed while sending %s", post.key)
        return Sent(Outcome.UNKNOWN, type(error).__name__)


def record(attempt: Attempt, sent: Sent) -> None:
    """Stores how the call ended, and reads an accepted post back."""
    reason: str
    state, reason = {
        Outcome.ACCEPTED: (State.UNKNOWN, Reason.ACCEPTED),
        Outcome.UNKNOWN: (State.UNKNOWN, Reason.NO_CLEAR_REPLY),
        Outcome.NOT_NOW: (State.RESERVED, Reason.NOT_NOW),
        Outcome.REFUSED: (State.FAILED, Reason.REFUSED),
    }[sent.outcome]
    if attempt.account.traits.manual:
        reason = Reason.HANDED_OVER
    if sent.is_verified:
        state, reason = State.VERIFIED, Reason.MAIL_ACCEPTED
    wait = timedelta(seconds=sent.retry_after if sent.outcome == Outcome.NOT_NOW else 5)
    with transaction.atomic():
        # Read afresh: a read-back during the call must not cost us the service's reply.
        lock_conversation(attempt)
        attempt.refresh_from_db(from_queryset=Attempt.objects.select_for_update())
        changes: Changes = {}
        if attempt.state == State.UNKNOWN:
            due_at = None if state in (State.FAILED, State.VERIFIED) else timezone.now() + wait
            changes = {"remote_id": storable(sent.remote_id), "due_at": due_at}
        else:  # it was settled meanwhile, so the reply is only logged
            state, reason = attempt.state, attempt.reason
        move(attempt, state, reason=reason, detail=sent.detail, service_reply=sent.service_reply, **changes)
    if sent.outcome == Outcome.ACCEPTED and attempt.state == State.UNKNOWN:
        read_back(attempt)
