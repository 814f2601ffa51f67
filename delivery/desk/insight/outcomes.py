"""How conversations ended, and what askers thought of the answers, day by day."""

from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import TruncDate

from delivery.models import Conversation, Handoff, Message


def resolution(since: datetime) -> dict[str, Any]:
    """Resolved means that the AI answered, with no handoff, no vote against it and no suggestions left."""
    said = Message.objects.filter(conversation=OuterRef("pk"))
    answered = Exists(said.filter(kind=Message.Kind.AI, attempt__receipt__stop_reason=""))
    handed_off = Exists(Handoff.objects.filter(conversation=OuterRef("pk")))
    left = Exists(said.filter(status=Message.Status.SUGGESTED))
    # A conversation that got no further than "hello" is neither a success nor a failure.
    conversations = Conversation.objects.filter(answered | handed_off | left, created_at__gte=since)
    resolved = Q(answered) & ~Q(handed_off) & ~Q(left) & ~Q(Exists(said.filter(helpful=False)))
    return _share("resolved", conversations, resolved)


def helpfulness(since: datetime) -> dict[str, Any]:
    voted = Message.objects.filter(created_at__gte=since, kind=Message.Kind.AI).exclude(helpful=None)
    return _share("helped", voted, Q(helpful=True))


def _share(name: str, rows: QuerySet[Any], counted: Q) -> dict[str, Any]:
    """How many of `rows` meet `counted`, in all and by day."""
    days = rows.values(day=TruncDate("created_at")).order_by("day")
    by_day = list(days.annotate(**{name: Count("pk", filter=counted)}, total=Count("pk")))
    count, total = (sum(row[column] for row in by_day) for column in (name, "total"))
    return {
        name: count,
        "total": total,
        "share": round(count / total, 4) if total else None,
        "by_day": by_day,
    }
