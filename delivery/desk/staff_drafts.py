"""Drafts for questions that wait for a person: where there is a model, and after a ruling.

A draft is checked like any answer, and is then held. Only a person can send it.
"""

import logging
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from delivery.chat import offers
from delivery.chat.outbox import attempt_in, cancel, target_of
from delivery.desk.likely_sections import fragments_of, inquiry_about, is_remark, sections_for, with_consent
from delivery.desk.models import DraftRequest
from delivery.ledger.reasons import FOR_STAFF, Reason
from delivery.ledger.states import holder_of, move
from delivery.models import Conversation, Handoff, Message
from delivery.models.attempts import ANSWER_SLOT, State
from delivery.models.conversations import UNSETTLED
from provenance.runtime.jobs import SWEEP_BATCH, Queue, chore, claim, job
from receipts import llm
from receipts.blockers import Code
from receipts.decisions import Decision
from receipts.inquiry import Inquiry
from receipts.models import ConflictRecord, Ruling
from receipts.pipeline import conclude, gather, issue, write_draft
from receipts.pipeline.results import Basis

logger = logging.getLogger(__name__)

AT_ONCE = 2
Status = Message.Status
_NOTHING_FOUND = (Code.NO_EVIDENCE, Code.PERSON_REQUESTED)


def left_to_staff() -> QuerySet[Message]:
    """Open questions that the AI may read but not answer, with no reply except a draft for staff."""
    is_staffs = Q(status=Status.LEFT) | ~Q(conversation__state=Conversation.State.AI)
    is_free = Q(answer=None) | Q(answer__state=State.HELD, answer__reason__in=FOR_STAFF)
    return with_consent().filter(is_staffs, is_free, status__in=UNSETTLED)


def next_in_line() -> QuerySet[DraftRequest]:
    """Only a few run at once, so that a backlog of handoffs never holds up the answers to visitors."""
    oldest = DraftRequest.objects.exclude(due_at=None).order_by("id")[:AT_ONCE]
    return DraftRequest.objects.filter(pk__in=oldest)


@chore(Queue.DRAFT, every=timedelta(seconds=5))
def find_questions_to_draft_for() -> None:
    request_drafts_after_rulings()
    if llm.drafting_server():
        # Once staff are talking with the asker, they need no draft for each line.
        opening = Handoff.objects.filter(closed_at=None, first_reply_at=None).values("conversation")
        undrafted = left_to_staff().filter(conversation__in=opening, draft_request=None, receipt__draft=None)
        undrafted = undrafted.filter(receipt__conflicts=None)  # no model picks a side
        _request(dict.fromkeys(undrafted.values_list("pk", flat=True)[:SWEEP_BATCH]))


def request_drafts_after_rulings() -> int:
    """Requests drafts for questions whose conflicts all have a ruling now, and returns how many."""
    if not Ruling.objects.exists():
        return 0
    latest = Ruling.objects.filter(key=OuterRef("key")).order_by("-id").values("pk")[:1]
    stopped = Message.objects.filter(status__in=UNSETTLED, receipt__stop_reason__gt="")
    conflicts = (
        ConflictRecord.objects.filter(receipt__in=stopped.values("receipt"), ruling=None)
        .annotate(latest=Subquery(latest))
        .values_list("receipt", "receipt__questions__offer__receipt", "latest")
    )
    by_receipt = defaultdict(list)
    for own, pressed_on, ruling in conflicts:
        by_receipt[pressed_on or own].append(ruling)
    rulings = {receipt: max(each) for receipt, each in by_receipt.items() if all(each)}
    asked = left_to_staff().filter(receipt__in=rulings).values_list("pk", "receipt", "draft_request__ruling")
    news = {pk: receipt for pk, receipt, drafted_after in asked if drafted_after != rulings[receipt]}
    _request({pk: rulings[receipt] for pk, receipt in news.items()})
    return len(set(news.values()))


def _request(rulings: dict[int, Any]) -> None:
    """`rulings` maps questions to rulings or None. A new ruling restarts a draft that is in progress."""
    rows = [
        DraftRequest(question_id=pk, ruling_id=each, due_at=timezone.now()) for pk, each in rulings.items()
    ]
    if any(rulings.values()):
        DraftRequest.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["question"], update_fields=["ruling", "due_at"]
        )
    else:
        DraftRequest.objects.bulk_create(rows, ignore_conflicts=True)
    if rows:
        _start_the_next()


def _start_the_next() -> None:
    for request_id in draft_for_staff.due():
        draft_for_staff.enqueue(request_id)


@job(Queue.DRAFT, rows=next_in_line)
def draft_for_staff(request_id: int) -> None:
    claimed = claim(DraftRequest.objects.all(), request_id)
    ours = DraftRequest.objects.filter(pk=request_id, due_at=claimed)
    if not (claimed and (request := ours.first())):
        return
    try:
        _draft(request, ours)
    except (InterfaceError, OperationalError):
        raise  # the database is away; the request comes due again when the lease ends
    except Exception:  # the question is still with staff, who only lack a draft
        logger.exception("Drafting for question %s failed", request.question_id)
    ours.update(due_at=None)
    _start_the_next()


def _draft(request: DraftRequest, ours: QuerySet[DraftRequest]) -> None:
    question = left_to_staff().select_related("capture", "receipt").filter(pk=request.question_id).first()
    fragments = fragments_of(question) if question and not is_remark(question) else []
    if not question or fragments[-1:] != [question]:  # the last part of a question stands for all of it
        return
    conversation, is_ruled = question.conversation, bool(request.ruling_id)
    if is_ruled:
        with transaction.atomic():
            earlier = conversation.lock().attempts.filter(target=target_of(question), reason__in=FOR_STAFF)
            cancel(earlier.filter(state=State.HELD), Reason.SUPERSEDED)
    if holder_of(conversation.account, target_of(question), ANSWER_SLOT):
        return
    inquiry, basis = _gather(
        conversation, question, inquiry_about(conversation, fragments), is_ruled=is_ruled
    )
    if not basis or basis.blockers or not (basis.has_model or is_ruled):
        return
    with transaction.atomic():
        receipt = issue(inquiry, basis)
    written = write_draft(inquiry, basis, receipt)
    with transaction.atomic():
        conversation.lock()
        decision = conclude(basis, receipt, written)
        if ours.exists() and left_to_staff().filter(pk=question.pk, answer=None).exists():
            _hold(conversation, fragments, decision, is_ruled=is_ruled)


def _gather(
    conversation: Conversation, question: Message, inquiry: Inquiry, *, is_ruled: bool
) -> tuple[Inquiry, Basis | None]:
    """Falls back to the likely sections when search finds no evidence, since a person reads the draft."""
    if is_ruled or not (question.receipt and question.receipt.stop_reason == Code.NO_EVIDENCE):
        basis = gather(inquiry)
        if not any(each.code in _NOTHING_FOUND for each in basis.blockers):
            return inquiry, basis
    inquiry = replace(inquiry, candidates=sections_for(conversation, question))
    return inquiry, gather(inquiry) if inquiry.candidates else None


def _hold(
    conversation: Conversation, fragments: list[Message], decision: Decision, *, is_ruled: bool
) -> None:
    """A draft that failed its check would only be in the way, unless staff are waiting for it."""
    receipt, question = decision.receipt, fragments[-1]
    has_passed = [each.code for each in receipt.blocker_list] == [Code.REVIEW_REQUIRED]
    if not decision.draft or receipt.erased_at or not (has_passed or is_ruled):
        return
    presses = conversation.messages.filter(
        offer__receipt__questions=question, status__in=UNSETTLED, answer=None
    )
    attempt = attempt_in(
        conversation,
        target=target_of(question),
        original=question.capture,
        receipt=receipt,
        text=decision.draft.answer,
        # An answer to only a part closes nothing.
        answering=() if decision.unanswered else [*fragments, *presses],
        extras=offers.with_an_answer(conversation),
    )
    reason = Reason.DRAFTED_AFTER_RULING if is_ruled else Reason.DRAFTED_FOR_STAFF
    move(attempt, State.HELD, reason=reason)
