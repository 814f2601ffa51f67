"""Jobs and chores as Celery tasks: `celery -A config worker -Q draft`, and one `celery -A config beat`.

Rows are the queue, so nothing here retries, keeps a result or relies on redelivery. A lost message costs
one sweep, and a lost worker one lease.
"""

import os
from datetime import UTC, datetime, timedelta
from typing import Any

import django
import kombu
from celery import Celery, signals
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import close_old_connections

from config.http.logs import log_context
from config.workers.publishing import Publisher
from provenance.runtime.jobs import CHORES, JOBS, Chore, Job, Queue, job_enqueued

SWEEP_EVERY = timedelta(seconds=2)
# A sweep waits in the queue that it sweeps. Behind a backlog it expires, and so never adds to one.
SWEEP_EXPIRES = timedelta(seconds=6)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
if not apps.ready:
    django.setup()
if not settings.CELERY_BROKER_URL:
    raise ImproperlyConfigured("Set CELERY_BROKER_URL to use Celery. Without it, `serve` does the work.")

app = Celery("counterfoil")
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 10, "socket_keepalive": True},
    task_publish_retry=False,
    task_ignore_result=True,
    task_queues=[kombu.Queue(queue.value, routing_key=queue.value) for queue in Queue],
    task_default_queue=Queue.CHECK.value,
    worker_prefetch_multiplier=1,
    beat_scheduler="celery.beat:Scheduler",  # keeps no file
    CELERY_DB_REUSE_MAX=1000,  # otherwise every task opens a database connection
)


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


def publish(job: Job, row_id: Any) -> None:
    app.tasks[f"counterfoil.{job.name}"].apply_async([row_id])


def register(work: Job | Chore) -> None:
    @app.task(name=f"counterfoil.{work.name}", queue=work.queue.value, lazy=False, shared=False)
    def run(*arguments: Any) -> None:
        with log_context(job=work.name):
            close_old_connections()  # replaces a connection that was lost
            work(*arguments)


def schedule(chore: Chore, expires: timedelta) -> None:
    register(chore)
    app.conf.beat_schedule[chore.name] = {
        "task": f"counterfoil.{chore.name}",
        "schedule": chore.every,
        "options": {"expires": expires.total_seconds()},
        "last_run_at": datetime.fromtimestamp(0, UTC),  # due at once, or restarts could put it off for ever
    }


def sweep_of(queue: Queue) -> Chore:
    def sweep() -> None:
        for job in JOBS.values():
            if job.queue == queue:
                for row_id in job.due():
                    publish(job, row_id)

    return Chore(f"sweep_{queue}", queue, sweep, SWEEP_EVERY)


for each_job in JOBS.values():
    register(each_job)
for each_chore in CHORES.values():
    schedule(each_chore, expires=each_chore.every)
for each_queue in Queue:
    schedule(sweep_of(each_queue), expires=SWEEP_EXPIRES)
job_enqueued.connect(Publisher(publish), weak=False)
