"""The job that observes a target and, unless staff wrote the text, drafts the reply."""

from contextlib import suppress
from typing import Any, cast

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from delivery.accounts import PUBLIC_PURPOSE
from delivery.channels.protocol import Presence
from delivery.channels.public import PublicChannel
from delivery.ledger.preflight import Hold, held_on_failure
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken, move
from delivery.models import Attempt
from delivery.models.attempts import State
from delivery.public.briefing import inquiry_for
from delivery.public.check_job import check_public_reply
from delivery.public.observing import Observation, observe_thread
from delivery.public.pre_send_checks import require_welcome
from provenance.runtime.jobs import Queue, claim, job
from receipts.blockers import Code
from receipts.pipeline import decide


def awaiting_draft() -> QuerySet[Attempt]:
    return Attempt.objects.filter(state=State.PREPARING, step=Attempt.Step.DRAFT)


@job(Queue.DRAFT, rows=awaiting_draft)
def draft_public_reply(attempt_id: int) -> None:
    if not claim(awaiting_draft(), attempt_id):
        return
    attempt = awaiting_draft().select_related("account").filter(pk=attempt_id).first()
    if attempt is None:
        return
    with suppress(Overtaken), held_on_failure(attempt, on_crash=Code.DRAFT_FAILED):
        _prepare(attempt)


def _prepare(attempt: Attempt) -> None:
    channel = cast(PublicChannel, attempt.account.open_channel())
    seen = observe_thread(attempt, channel)
    if not _attach(attempt, seen):
        return
    # Both are checked again before sending. Here they spare a draft that could never go out.
    require_welcome(attempt, seen.thread)
    if (
        not attempt.corrects_id
        and (earlier := channel.find_any_reply(seen.thread)).presence == Presence.FOUND
    ):
        raise Hold(Reason.ALREADY_REPLIED, earlier.url)

    changes: dict[str, Any] = {}
    if attempt.kind == Attempt.Kind.AI:
        purpose = attempt.extras.get("purpose") or getattr(attempt.account.purpose, "code", PUBLIC_PURPOSE)
        prepared = decide(inquiry_for(attempt.account, purpose, seen), check=False)
        receipt = prepared.receipt
        changes = {"receipt": receipt, "language": receipt.language}
        if prepared.draft is None:
            move(attempt, State.HELD, reason=receipt.stop_reason, **changes)
            return
    changes |= {"step": Attempt.Step.CHECK, "due_at": timezone.now()}
    move(attempt, State.PREPARING, reason=Reason.DRAFTED, **changes)
    check_public_reply.enqueue(attempt.pk)


def _attach(attempt: Attempt, seen: Observation) -> bool:
    """False if the link proves to name a target that another attempt holds, as an edited post's does."""
    target = seen.thread.target
    found: dict[str, Any] = {"target": target.key, "target_url": target.url, "address": target.address}
    found["extras"] = {**attempt.extras, "is_article": seen.thread.is_article}
    version = attempt.version
    try:
        with transaction.atomic():
            observed = {**found, "original": seen.original}
            move(attempt, State.PREPARING, reason=Reason.OBSERVED, detail=seen.cut, **observed)
            attempt.thread.set(seen.others)
    except IntegrityError:
        attempt.refresh_from_db()
        if attempt.version != version:
            raise Overtaken("Someone else has already acted on this delivery.") from None
        move(attempt, State.CANCELLED, reason=Reason.SAME_TARGET, **found)
        return False
    return True
