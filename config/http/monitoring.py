"""The probes, and /metrics. They read the database, so every web process gives the same answer."""

import math
from collections.abc import Callable, Iterator
from datetime import datetime

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from config.http.health import Health, free_bytes
from delivery.models import Attempt, Handoff
from delivery.models.attempts import State
from provenance.runtime.heartbeats import last_heartbeats
from provenance.runtime.jobs import JOBS, Queue

View = Callable[[HttpRequest], HttpResponse]


def answer_probes(get_response: View) -> View:
    """Ahead of the host check and the redirect to https, because probes call a process by its own address."""
    health = Health()
    views: dict[str, View] = {"/healthz": health.healthy, "/readyz": health.ready, "/metrics": metrics}
    probes = {path: never_cache(view) for path, view in views.items()}
    return lambda request: probes.get(request.path.removesuffix("/"), get_response)(request)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.COUNTERFOIL_METRICS_TOKEN:
        return HttpResponseNotFound()
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.COUNTERFOIL_METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Backlog()), content_type=CONTENT_TYPE_LATEST)


class Backlog(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        rows = GaugeMetricFamily("counterfoil_queue_rows", "Rows that are due.", labels=["queue"])
        age = GaugeMetricFamily(
            "counterfoil_queue_age_seconds", "Longest wait of a due row.", labels=["queue"]
        )
        for queue in Queue:
            due = [
                job.waiting().aggregate(count=Count("pk"), oldest=Min("due_at"))
                for job in JOBS.values()
                if job.queue == queue
            ]
            rows.add_metric([queue], sum(each["count"] for each in due))
            age.add_metric([queue], max((_age(each["oldest"]) for each in due), default=0))
        yield rows
        yield age
        heard = GaugeMetricFamily(
            "counterfoil_worker_silence_seconds", "Time since a worker's heartbeat.", labels=["queue"]
        )
        for queue, seen in last_heartbeats().items():
            heard.add_metric([queue], _age(seen) if seen else math.inf)
        yield heard

        unknown = Attempt.objects.filter(state=State.UNKNOWN).aggregate(
            count=Count("pk"), oldest=Min("sent_at")
        )
        handoffs = Handoff.objects.filter(closed_at=None).aggregate(
            open=Count("pk"), waiting=Count("waiting_since"), oldest=Min("waiting_since")
        )
        for name, meaning, value in [
            ("unknown_deliveries", "Deliveries that may have been sent.", unknown["count"]),
            ("unknown_delivery_age_seconds", "Age of the oldest of them.", _age(unknown["oldest"])),
            (
                "held_deliveries",
                "Deliveries held before sending.",
                Attempt.objects.filter(state=State.HELD).count(),
            ),
            ("disk_free_bytes", "Room on the fullest disk that this process writes to.", free_bytes()),
            ("open_handoffs", "Conversations in which the AI is silent.", handoffs["open"]),
            ("waiting_handoffs", "Askers who wait for a person's reply.", handoffs["waiting"]),
            ("handoff_wait_seconds", "The longest of those waits.", _age(handoffs["oldest"])),
        ]:
            yield GaugeMetricFamily(f"counterfoil_{name}", meaning, value=value)


def _age(since: datetime | None) -> float:
    return (timezone.now() - since).total_seconds() if since else 0
