"""Jobs and chores as Celery tasks: `celery -A config worker -Q draft`, and one `celery -A config beat`.

Rows are the queue, so nothing here retries, keeps a result or relies on redelivery. A lost message costs
one sweep, and a lost worker one lease.
"""

import os
import ssl
from datetime import UTC, datetime, timedelta
from typing import Any

import django
import kombu
from celery import Celery, beat, signals
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import close_old_connections

from config.logs import log_context
from config.workers.publishing import Publisher
from provenance.runtime.jobs import CHORES, JOBS, Chore, Job, Queue, job_enqueued

SWEEP_EVERY = timedelta(seconds=2)
# Timers look at the length of their queue. Expiry would need agreeing clocks, and a live worker to apply it.
BACKLOG = 20  # from here a sweep waits, because it would repeat messages that are still queued
UNSERVED = 1000  # from here so does every chore

# Kombu checks no certificate unless it is told to. Options in the address come before these.
VERIFIED_TLS = {
    "rediss": {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True},
    "amqps": {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": None},
}

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
if not apps.ready:
    django.setup()
if not settings.CELERY_BROKER_URL:
    raise ImproperlyConfigured("Set CELERY_BROKER_URL to use Celery. Without it, `serve` does the work.")

app = Celery("counterfoil")
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_use_ssl=VERIFIED_TLS.get(settings.CELERY_BROKER_URL.partition(":")[0].lower(), False),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={
        "socket_connect_timeout": 5,
        "socket_timeout": 10,
        "socket_keepalive": True,
        # With it, a worker that holds waiting messages when Redis goes away dies trying to put them back.
        "ack_emulation": False,
    },
    task_publish_retry=False,
    task_ignore_result=True,
    task_queues=[kombu.Queue(queue.value, routing_key=queue.value) for queue in Queue],
    task_default_queue=Queue.CHECK.value,
    worker_prefetch_multiplier=1,
    beat_scheduler="config.celery:BoundedScheduler",
    CELERY_DB_REUSE_MAX=1000,  # otherwise every task opens a database connection
)


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


def queue_length(name: str) -> int:
    with app.pool.acquire(block=True) as broker:
        return int(broker.ensure(broker, _declared_length, max_retries=1)(name, broker))


def _declared_length(name: str, broker: kombu.Connection) -> int:
    return int(app.amqp.queues[name](broker.default_channel).queue_declare().message_count)


class BoundedScheduler(beat.Scheduler):
    """Keeps no file, and lets no queue grow while its workers are away."""

    def apply_async(self, entry: beat.ScheduleEntry, *args: Any, **options: Any) -> Any:
        limit = BACKLOG if entry.name.startswith("sweep_") else UNSERVED
        if queue_length(app.tasks[entry.task].queue) < limit:
            return super().apply_async(entry, *args, **options)
        return None


def publish(job: Job, row_id: Any) -> None:
    app.tasks[f"counterfoil.{job.name}"].apply_async([row_id])


def register(work: Job | Chore) -> None:
    @app.task(name=f"counterfoil.{work.name}", queue=work.queue.value, lazy=False, shared=False)
    def run(*arguments: Any) -> None:
        with log_context(job=work.name):
            close_old_connections()  # replaces a connection that was lost
            work(*arguments)


def schedule(chore: Chore) -> None:
    register(chore)
    app.conf.beat_schedule[chore.name] = {
        "task": f"counterfoil.{chore.name}",
        "schedule": chore.every,
        "last_run_at": datetime.fromtimestamp(0, UTC),  # due at once, or restarts could put it off for ever
    }


def sweep_of(queue: Queue) -> Chore:
    def sweep() -> None:
        if queue_length(queue.value) >= BACKLOG:
            return
        for job in JOBS.values():
            if job.queue == queue:
                for row_id in job.due():
                    publish(job, row_id)

    return Chore(f"sweep_{queue}", queue, sweep, SWEEP_EVERY)


for each_job in JOBS.values():
    register(each_job)
for each_chore in CHORES.values():
    schedule(each_chore)
for each_queue in Queue:
    schedule(sweep_of(each_queue))
job_enqueued.connect(Publisher(publish), weak=False)
