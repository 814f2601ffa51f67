"""The figures that the dashboard and `report` share."""

from dataclasses import asdict
from datetime import datetime, timedelta
from math import ceil
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from delivery.desk.insight.gaps import gaps
from delivery.desk.insight.outcomes import helpfulness, resolution
from delivery.ledger.reasons import Reason
from delivery.models import Attempt, Handoff, Message
from delivery.models.attempts import State
from provenance.errors import Refused
from receipts.models import ModelUsage, Receipt

MOST_DAYS = 3_650

_ASKED = Message.objects.filter(receipt=OuterRef("pk"))
_PRESSED = _ASKED.filter(
    status=Message.Status.ANSWERED, answer__receipt__via=Receipt.Via.PRESS, answer__receipt__stop_reason=""
)
_ANSWERED = Q(stop_reason="") | Q(Exists(_PRESSED))
_LEFT = Q(Exists(_ASKED.filter(status=Message.Status.SUGGESTED)))
_OUTCOMES = {
    "answered": Count("pk", filter=_ANSWERED),
    "handed_off": Count("pk", filter=~_ANSWERED & ~_LEFT),
    "left_at_suggestions": Count("pk", filter=_LEFT),
}


def figures(days: int = 30) -> dict[str, Any]:
    if not 1 <= days <= MOST_DAYS:
        raise Refused(f"The period must be from 1 to {MOST_DAYS:,} days.")
    since = timezone.now() - timedelta(days=days)
    # A draft that a later fragment of its question replaced was neither answered nor handed off.
    superseded = Attempt.objects.filter(reason=Reason.SUPERSEDED, text="", receipt__isnull=False)
    recent = Receipt.objects.filter(created_at__gte=since)
    receipts = recent.asked().exclude(via=Receipt.Via.BATCH).exclude(pk__in=superseded.values("receipt"))
    by_day = receipts.values(day=TruncDate("created_at")).annotate(**_OUTCOMES).order_by("day")
    by_purpose = list(receipts.values("purpose").annotate(**_OUTCOMES).order_by("purpose"))
    reasons = receipts.exclude(_ANSWERED).values_list("stop_reason").annotate(count=Count("pk"))
    return {
        "days": days,
        **{outcome: sum(row[outcome] for row in by_purpose) for outcome in _OUTCOMES},  # type: ignore[literal-required]
        "from_batches": recent.filter(via=Receipt.Via.BATCH).count(),
        "resolution": resolution(since),
        "helpfulness": helpfulness(since),
        "by_day": list(by_day),
        "by_purpose": by_purpose,
        "by_reason": [{"reason": reason, "count": count} for reason, count in reasons.order_by("-count")],
        "time_to_person": _time_to_person(Handoff.objects.filter(opened_at__gte=since)),
        "votes": Message.objects.filter(created_at__gte=since).aggregate(
            helped=Count("pk", filter=Q(helpful=True)), did_not_help=Count("pk", filter=Q(helpful=False))
        ),
        "unknown_deliveries": _unknown_deliveries(),
        "model_usage": _model_usage(since),
        "gaps": [
            asdict(gap)
            for gap in gaps(receipts.exclude(Exists(_PRESSED.exclude(answer__message__helpful=False))))
        ],
    }


def _time_to_person(handoffs: QuerySet[Handoff]) -> dict[str, Any]:
    """From the handoff to staff's first reply, where the asker waited for one."""
    waited = handoffs.exclude(reason=Reason.STAFF_REPLIED)
    times = waited.values_list("opened_at", "first_reply_at")
    waits = sorted((replied - opened).total_seconds() for opened, replied in times if replied)

    def percentile(share: float) -> int | None:
        return round(waits[ceil(share * len(waits)) - 1]) if waits else None

    return {
        "handoffs": len(times),
        "replied": len(waits),
        "median_seconds": percentile(0.5),
        "p90_seconds": percentile(0.9),
    }


def _unknown_deliveries() -> dict[str, Any]:
    unknown = Attempt.objects.filter(state=State.UNKNOWN)
    return {
        "count": unknown.count(),
        "oldest": unknown.order_by("sent_at").values("id", "target", "sent_at").first(),
    }


def _model_usage(since: datetime) -> list[Any]:
    calls = ModelUsage.objects.filter(created_at__gte=since).values("job", "model").order_by("job", "model")
    return list(
        calls.annotate(
            calls=Count("pk"),
            failed=Count("pk", filter=Q(succeeded=False)),
            tokens_in=Sum("prompt_tokens"),
            tokens_out=Sum("completion_tokens"),
        )
    )
