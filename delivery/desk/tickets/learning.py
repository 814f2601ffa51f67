"""The work on an import: ask each question, group the unanswered, and propose an FAQ for each group."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from delivery.desk.insight.grouping import leaders_of
from delivery.desk.tickets.proposals import propose
from delivery.desk.tickets.wording import gist_of, question_of
from delivery.models import Ticket, TicketGroup, TicketImport
from delivery.models.tickets import UNANSWERED
from provenance.batches import in_batches
from provenance.runtime.jobs import Queue, claim, job, lease_end
from provenance.search.model_servers import without_servers
from receipts.blockers import Code
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline import gather
from receipts.pipeline.draft import known_draft
from receipts.teaching.sameness import key_of

logger = logging.getLogger(__name__)

SLICE_SECONDS = 5  # then other jobs get their turn
BATCH = 200

Stage, Outcome = TicketImport.Stage, Ticket.Outcome


class _LeaseLost(Exception):
    """The import was started again or deleted, or another worker has it."""


@dataclass
class _Work:
    """One turn of the job on an import. It may write only while its lease holds."""

    run: TicketImport
    lease: datetime
    until: float
    on_progress: Callable[[], None]

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self.until

    def update(self, **values: Any) -> bool:
        return bool(TicketImport.objects.filter(pk=self.run.pk, due_at=self.lease).update(**values))

    def renew(self) -> None:
        if not self.update(due_at=(lease := lease_end())):
            raise _LeaseLost
        self.lease = lease

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that locks the import's row, which an erasure of tickets locks too."""
        with transaction.atomic():
            self.renew()
            yield
        self.on_progress()


def unfinished() -> QuerySet[TicketImport]:
    return TicketImport.objects.exclude(stage__in=(Stage.DONE, Stage.DELETING))


@job(Queue.FETCH, rows=unfinished)
def learn_from_tickets(import_id: int) -> None:
    work_on_import(import_id, on_progress=lambda: None)


def work_on_import(import_id: int, *, on_progress: Callable[[], None]) -> None:
    if not (lease := claim(unfinished(), import_id)):
        return
    for run in unfinished().filter(pk=import_id):
        work = _Work(run, lease, time.monotonic() + SLICE_SECONDS, on_progress)
        stage = {Stage.ASKING: _ask, Stage.GROUPING: _group, Stage.PROPOSING: _propose}[Stage(run.stage)]
        try:
            with suppress(_LeaseLost), nullcontext() if run.may_use_models else without_servers():
                stage(work)
        except KeyboardInterrupt:
            work.update(due_at=timezone.now())
            raise
        if work.update(due_at=timezone.now()):
            learn_from_tickets.enqueue(import_id)


def _ask(work: _Work) -> None:
    waiting, asked = work.run.tickets.filter(outcome=""), defaultdict(list)
    for ticket in waiting.order_by("pk")[:BATCH]:
        asked[_outcome(ticket, work.run)].append(ticket.pk)
        if not work.has_time:
            break
    with work.writing():
        for outcome, ids in asked.items():
            Ticket.objects.filter(pk__in=ids).update(outcome=outcome)
        if not waiting.exists():
            work.update(stage=Stage.GROUPING)


def _outcome(ticket: Ticket, run: TicketImport) -> str:
    """Stops before the receipt, so nothing is stored and no checker or moderation server is called."""
    inquiry = Inquiry(
        question_of(ticket.subject, ticket.text),
        run.purpose,
        via=Receipt.Via.TRIAL,
        may_discover=False,
        may_consult=run.may_use_models,
    )
    try:
        basis = gather(inquiry)
        if not basis.blockers and ((draft := known_draft(inquiry, basis)) is None or draft.text):
            return Outcome.ANSWERED
    except Exception as error:  # One ticket must not stop the rest. Its words stay out of the log.
        logger.warning("Ticket %s could not be asked: %s", ticket.pk, type(error).__name__)
        return Outcome.FAILED
    if any(each.code == Code.NO_QUESTION for each in basis.blockers):
        return Outcome.NO_QUESTION
    return Outcome.SUGGESTED if basis.suggestions or basis.clarification else Outcome.UNANSWERED


def _group(work: _Work) -> None:
    undecided = work.run.groups.filter(faq=None, is_dismissed=False)
    for batch in in_batches(list(undecided.values_list("pk", flat=True)), BATCH):
        with work.writing():
            undecided.filter(pk__in=batch).delete()
    alike: dict[str, list[int]] = defaultdict(list)
    gists = {}
    loose = work.run.tickets.filter(outcome__in=UNANSWERED, group=None).order_by("pk")
    for rows in in_batches(loose.values_list("pk", "subject", "text"), BATCH):
        work.renew()
        for pk, subject, text in rows:
            gists[pk] = gist_of(subject, text)
            alike[key_of(gists[pk])].append(pk)
    # The commonest wordings lead their groups.
    wordings = sorted(alike.values(), key=len, reverse=True)
    leaders = leaders_of([gists[ids[0]] for ids in wordings])
    groups: dict[int, int] = {}  # by their leaders
    for placed in in_batches(zip(wordings, leaders, strict=True), BATCH):
        with work.writing():
            standing = set(undecided.values_list("pk", flat=True))  # An erasure may have emptied one.
            for same, leader in placed:
                if groups.get(leader) not in standing:
                    groups[leader] = work.run.groups.create().pk
                    standing.add(groups[leader])
                for ids in in_batches(same, BATCH):
                    Ticket.objects.filter(pk__in=ids).update(group=groups[leader])
    with work.writing():
        work.run.groups.filter(tickets=None).delete()  # erased meanwhile
        work.update(stage=Stage.PROPOSING)


def _propose(work: _Work) -> None:
    waiting, made = work.run.groups.filter(is_proposed=False), []
    for group in waiting.annotate(size=Count("tickets")).order_by("-size", "pk")[:BATCH]:
        if tickets := list(group.tickets.order_by("-pk")[:BATCH]):
            made.append((group, tickets, propose(tickets, may_use_model=work.run.may_use_models)))
        if not work.has_time:
            break
    with work.writing():
        for group, tickets, proposal in made:
            # A proposal from a ticket that was erased meanwhile is not kept.
            if Ticket.objects.filter(pk__in=[each.pk for each in tickets]).count() == len(tickets):
                TicketGroup.objects.filter(pk=group.pk).update(is_proposed=True, **vars(proposal))
        if not waiting.exists():
            work.update(stage=Stage.DONE, due_at=None)
