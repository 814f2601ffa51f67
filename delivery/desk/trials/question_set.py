"""Running the saved questions through the real pipeline, one after another, in the background."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.desk.models import SavedQuestion, SetResult, SetRun
from delivery.desk.trials.grading import grade_of
from delivery.ledger.states import Overtaken
from provenance.erasure import sources_erasing
from provenance.errors import Refused
from provenance.models import Source
from provenance.runtime.jobs import Queue, claim, job
from provenance.scope import Scope
from receipts.inquiry import Inquiry
from receipts.models import Faq, Receipt
from receipts.pipeline import decide
from receipts.records.erasure import drafts_erased

logger = logging.getLogger(__name__)

MOST_QUESTIONS = 500
RUNS_KEPT = 20


@transaction.atomic
def start_run(*, by: User) -> SetRun:
    questions = list(SavedQuestion.objects.all())
    if not questions:
        raise Refused(_("Save a question to the test set first."))
    try:
        with transaction.atomic():
            run = SetRun.objects.create(started_by=by, due_at=timezone.now())
    except IntegrityError:
        raise Overtaken(_("The test set is already running.")) from None
    SetResult.objects.bulk_create(SetResult(run=run, question=question) for question in questions)
    SetRun.objects.filter(
        pk__in=list(SetRun.objects.order_by("-id").values_list("pk", flat=True)[RUNS_KEPT:])
    ).delete()
    run_test_set.enqueue(run.pk)
    return run


def cited_by(receipt: Receipt) -> tuple[QuerySet[Source], Faq | None]:
    """The pages and the FAQ that an answer rests on."""
    cited = Source.objects.filter(captures__evidence__in=receipt.evidence.filter(cited=True))
    return cited.filter(role=Source.Role.DOCUMENT), Faq.objects.filter(record__in=cited).first()


def unfinished() -> QuerySet[SetRun]:
    return SetRun.objects.filter(is_finished=False)


@job(Queue.DRAFT, rows=unfinished)
def run_test_set(run_id: int) -> None:
    """One question each time, so that customers' questions get their turn and a lease is always enough."""
    if not claim(unfinished(), run_id):
        return
    waiting = SetResult.objects.filter(run=run_id, is_done=False)
    if result := waiting.select_related("question__purpose").order_by("id").first():
        receipt = _ask(result.question)
        grade = grade_of(result.question, receipt) if receipt else None
        waiting.filter(pk=result.pk).update(is_done=True, receipt=receipt, grade=grade)
    if waiting.exists():
        unfinished().filter(pk=run_id).update(due_at=timezone.now())
        run_test_set.enqueue(run_id)
    else:
        unfinished().filter(pk=run_id).update(is_finished=True, due_at=None)


def _ask(saved: SavedQuestion) -> Receipt | None:
    inquiry = Inquiry(
        saved.question,
        saved.purpose.code,
        audience=saved.audience,
        scope=Scope(saved.product, saved.version),
        via=Receipt.Via.TRIAL,
        captures=list(saved.origin.context.all()) if saved.origin else (),  # so that erasure follows
        may_discover=False,
    )
    try:
        return decide(inquiry).receipt
    except Refused:  # its purpose is switched off
        return None
    except Exception:  # one question must not stop the set for ever
        logger.exception("Test question %s could not be asked", saved.pk)
        return None


@receiver(sources_erasing)
def forget_questions_from(sources: list[Source], **signal: Any) -> None:
    SavedQuestion.objects.filter(origin__context__source__in=sources).delete()


@receiver(drafts_erased)
def forget_erased_questions(receipts: QuerySet[Receipt], **signal: Any) -> None:
    SavedQuestion.objects.filter(origin__in=receipts, origin__question="").delete()
