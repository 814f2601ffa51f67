"""What an import has found, for the command and the desk."""

from typing import Any

from django.db.models import Count, Q, QuerySet

from delivery.models import Ticket, TicketImport
from delivery.models.tickets import UNANSWERED

Outcome = Ticket.Outcome


def figures_of(run: TicketImport) -> dict[str, Any]:
    counts = run.tickets.aggregate(
        tickets=Count("pk"),
        answered=Count("pk", filter=Q(outcome=Outcome.ANSWERED)),
        unanswered=Count("pk", filter=Q(outcome__in=UNANSWERED)),
        with_suggestions=Count("pk", filter=Q(outcome=Outcome.SUGGESTED)),  # of the unanswered
        without_question=Count("pk", filter=Q(outcome=Outcome.NO_QUESTION)),
        failed=Count("pk", filter=Q(outcome=Outcome.FAILED)),
    )
    share = counts["answered"] / (counts["answered"] + counts["unanswered"] or 1)
    return counts | {"left_out": run.left_out, "share_answered": round(share, 4)}


def progress_of(run: TicketImport) -> tuple[int, int]:
    """How much of its stage is done, and of how much. Zeros for a stage that is not counted."""
    if run.stage == TicketImport.Stage.ASKING:
        return run.tickets.exclude(outcome="").count(), run.tickets.count()
    if run.stage == TicketImport.Stage.GROUPING:
        unanswered = run.tickets.filter(outcome__in=UNANSWERED)
        return unanswered.exclude(group=None).count(), unanswered.count()
    if run.stage == TicketImport.Stage.PROPOSING:
        return run.groups.filter(is_proposed=True).count(), run.groups.count()
    return 0, 0


def open_groups(run: TicketImport) -> QuerySet[Any]:
    """Those that wait for a person, the most asked first. Each has its `size` and its count of `replies`."""
    waiting = run.groups.filter(is_proposed=True, is_dismissed=False, faq=None)
    replies = Count("tickets", filter=~Q(tickets__reply=""))
    return waiting.annotate(size=Count("tickets"), replies=replies).order_by("-size", "pk")
