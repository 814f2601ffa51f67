"""The job that observes a target and, unless staff wrote the text, drafts the reply."""

import logging
from contextlib import suppress
from typing import Any, cast

from django.db import DatabaseError, IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from delivery.accounts import PUBLIC_PURPOSE
from delivery.channels.protocol import ChannelError, Presence
from delivery.channels.public import PublicChannel
from delivery.ledger.preflight import Hold
from delivery.ledger.reasons import Reason
from delivery.ledger.states import SYSTEM, Overtaken, move
from delivery.models import Attempt
from delivery.models.attempts import State
from delivery.public.briefing import inquiry_for
from delivery.public.check_job import check_public_reply
from delivery.public.observing import Observation, observe_thread
from delivery.public.pre_send_checks import require_welcome
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import Queue, claim, job
from receipts.blockers import Code
from receipts.pipeline import decide

logger = logging.getLogger(__name__)


def awaiting_draft() -> QuerySet[Attempt]:
    return Attempt.objects.filter(state=State.PREPARING, step=Attempt.Step.DRAFT)


@job(Queue.DRAFT, rows=awaiting_draft)
def draft_public_reply(attempt_id: int) -> None:
    if not claim(awaiting_draft(), attempt_id):
        return
    attempt = awaiting_draft().select_related("account").filter(pk=attempt_id).first()
    if attempt is None:
        return
    with suppress(Overtaken):
        try:
            _prepare(attempt)
        except Hold as hold:
            move(attempt, State.HELD, actor=SYSTEM, reason=hold.reason, detail=hold.detail)
        except ChannelError as error:
            move(attempt, State.HELD, actor=SYSTEM, reason=Reason.COULD_NOT_CHECK, detail=str(error))
        except (Overtaken, DatabaseError):
            raise  # after a database error, the row comes due again when the lease ends
        except Exception as error:
            logger.exception("Preparing delivery %s failed", attempt_id)
            detail = str(error) if isinstance(error, Refused) else type(error).__name__
            move(attempt, State.HELD, actor=SYSTEM, reason=Code.DRAFT_FAILED, detail=detail)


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
            move(attempt, State.HELD, actor=SYSTEM, reason=receipt.stop_reason, **changes)
            return
    changes |= {"step": Attempt.Step.CHECK, "due_at": timezone.now()}
    move(attempt, State.PREPARING, actor=SYSTEM, reason=Reason.DRAFTED, **changes)
    check_public_reply.enqueue(attempt.pk)


def _attach(attempt: Attempt, seen: Observation) -> bool:
    """False if the link proves to name a target that another attempt holds, as an edited post's does."""
    target = seen.thread.target
    found: dict[str, Any] = {"target": target.key, "target_url": target.url, "address": target.address}
    version = attempt.version
    try:
        with transaction.atomic():
            found["extras"] = {**attempt.extras, "is_article": seen.thread.is_article}
            move(
                attempt,
                State.PREPARING,
                actor=SYSTEM,
                reason=Reason.OBSERVED,
                detail=seen.cut,
                original=seen.original,
                **found,
            )
            attempt.thread.set(seen.others)
    except IntegrityError:
        attempt.refresh_from_db()
        if attempt.version != version:
            raise Overtaken("Someone else has already acted on this delivery.") from None
        move(attempt, State.CANCELLED, actor=SYSTEM, reason=Reason.SAME_TARGET, **found)
        return False
    return True
