"""A replay as a background job, a slice at a time, so that no request and no lease waits for all of it."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core import serializers
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from delivery.desk.models import Replay, ReplayChange
from provenance.erasure import holders_erasing, sources_erasing
from provenance.models import Source
from provenance.runtime.jobs import Queue, chore, claim, job
from receipts.evaluation.replay import recent_questions, replay
from receipts.models import Receipt
from receipts.records.erasure import drafts_erased

logger = logging.getLogger(__name__)

SLICE_SECONDS = 5
KEPT_FOR = timedelta(days=1)


@transaction.atomic
def start_replay(proposal: Model, *, by: User, form_url: str, form_fields: Sequence[Any]) -> Replay:
    started = Replay.objects.create(
        started_by=by,
        proposal=serializers.serialize("json", [proposal]),
        form_url=form_url,
        form_fields=form_fields,
        questions=[(str(receipt_id), times) for receipt_id, times in recent_questions()],
        due_at=timezone.now(),
    )
    replay_policy.enqueue(started.pk)
    return started


@job(Queue.DRAFT, rows=Replay.objects.all)
def replay_policy(replay_id: int) -> None:
    if not (lease := claim(Replay.objects.all(), replay_id)):
        return
    ours = Replay.objects.filter(pk=replay_id, due_at=lease)
    run = Replay.objects.get(pk=replay_id)
    times = dict(run.questions[run.done :])
    stored = {str(each.pk): each for each in Receipt.objects.filter(pk__in=times).select_related("draft")}
    receipts = [stored[receipt_id] for receipt_id in times]
    try:
        proposal = next(iter(serializers.deserialize("json", run.proposal))).object
        compared = replay(proposal, receipts, seconds=SLICE_SECONDS)
    except Exception:  # someone is watching, and a retry would fail the same way
        logger.exception("Replay %s failed", replay_id)
        ours.update(has_failed=True, due_at=None)
        return
    has_more = len(compared) < len(receipts)
    with transaction.atomic():
        if not ours.update(done=run.done + len(compared), due_at=timezone.now() if has_more else None):
            return
        for receipt, (before, after) in zip(receipts, compared, strict=False):
            read = Source.objects.filter(pk__in=[*before.source_ids, *after.source_ids])
            if before != after and not _erased_meanwhile(receipt, read):
                change = run.changes.create(
                    receipt=receipt,
                    times_asked=times[str(receipt.pk)],
                    before=asdict(before),
                    after=asdict(after),
                )
                change.sources.set(read)
        if has_more:
            replay_policy.enqueue(replay_id)


def _erased_meanwhile(receipt: Receipt, read: QuerySet[Source]) -> bool:
    return (
        read.exclude(erased_at=None).exists() or Receipt.objects.filter(pk=receipt.pk, question="").exists()
    )


@receiver([sources_erasing, holders_erasing])
def forget_answers_from(sources: list[Source], **signal: Any) -> None:
    ReplayChange.objects.filter(Q(sources__in=sources) | Q(receipt__context__source__in=sources)).delete()


@receiver(drafts_erased)
def forget_answers_to(receipts: QuerySet[Receipt], **signal: Any) -> None:
    ReplayChange.objects.filter(receipt__in=receipts).delete()


@chore(Queue.CHECK, every=timedelta(hours=1))
def forget_old_replays() -> None:
    Replay.objects.filter(started_at__lt=timezone.now() - KEPT_FOR).delete()
