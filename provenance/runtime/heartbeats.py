"""Whether each queue has a worker. A heartbeat waits its turn like any work, so a stuck worker misses it."""

from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone

from provenance.models.heartbeats import Heartbeat
from provenance.runtime.jobs import CHORES, Chore, Queue

EVERY = timedelta(seconds=15)


def last_heartbeats() -> dict[Queue, datetime | None]:
    seen = dict(Heartbeat.objects.values_list("queue", "seen_at"))
    return {queue: seen.get(queue) for queue in Queue}


def _beat(queue: Queue) -> None:
    Heartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


for _queue in Queue:
    CHORES[f"heartbeat_{_queue}"] = Chore(f"heartbeat_{_queue}", _queue, partial(_beat, _queue), EVERY)
