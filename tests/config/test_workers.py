"""The embedded workers, on jobs of the tests' own. Accounts serve as rows, because they have a `due_at`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from django.utils import timezone

from config.workers import threads
from config.workers.publishing import Publisher
from config.workers.threads import ThreadWorkers
from delivery.models import Account
from provenance.runtime import jobs
from provenance.runtime.jobs import Queue, chore, job
from tests.processes import wait_for

pytestmark = pytest.mark.django_db(transaction=True)

THREADS = 3


@pytest.fixture(autouse=True)
def no_other_work(monkeypatch, settings, tmp_path):
    settings.COUNTERFOIL_DATA_DIR = tmp_path
    settings.COUNTERFOIL_DRAFT_THREADS = THREADS
    monkeypatch.setattr(threads, "SWEEP_SECONDS", 0.02)
    with patch.dict(jobs.JOBS, clear=True), patch.dict(jobs.CHORES, clear=True):
        yield


def due_row(name):
    return Account.objects.create(name=name, channel="web", due_at=timezone.now()).pk


def finish(row_id):
    Account.objects.filter(pk=row_id).update(due_at=None)


def all_finished():
    return not Account.objects.exclude(due_at=None).exists()


def test_a_sweep_finds_rows_and_outlives_errors_and_lost_connections():
    runs = []

    @job(Queue.DRAFT, rows=Account.objects.all)
    def flaky(row_id):
        runs.append(row_id)
        if len(runs) <= THREADS:
            Account.objects.count()
            if connection.vendor == "postgresql":
                connection.connection.close()
            raise RuntimeError("the worker must go on")
        finish(row_id)

    row_id = due_row("a")
    with ThreadWorkers():
        wait_for(all_finished, "the row")
    assert set(runs) == {row_id}


def test_a_stalled_queue_holds_up_no_other():
    release, stalled, sent = threading.Event(), [], threading.Event()

    @job(Queue.DRAFT, rows=Account.objects.none)
    def stall(row_id):
        stalled.append(row_id)
        release.wait()

    @job(Queue.SEND, rows=Account.objects.none)
    def send(row_id):
        sent.set()

    with ThreadWorkers():
        for row_id in range(50):
            stall.enqueue(row_id)
        wait_for(lambda: len(stalled) == THREADS, "every drafting thread to stall")
        send.enqueue(1)
        was_sent = sent.wait(60)
        release.set()
    assert was_sent


def test_chores_run_at_the_start_and_then_on_their_own_timers():
    runs = []

    @chore(Queue.CHECK, every=timedelta(days=1))
    def daily():
        runs.append("daily")

    @chore(Queue.CHECK, every=timedelta(0))
    def often():
        runs.append("often")

    with ThreadWorkers():
        wait_for(lambda: runs.count("often") >= 3, "three runs")
    assert runs.count("daily") == 1


def test_a_broker_that_hangs_holds_up_no_caller():
    called, release = threading.Event(), threading.Event()

    def hang(job, row_id):
        called.set()
        release.wait()

    publisher = Publisher(hang)
    for row_id in range(5000):
        publisher(job=None, row_id=row_id)
    assert called.wait(60)
    release.set()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one lock for all writers")
def test_many_threads_that_write_without_a_pause_all_get_their_turns():
    def write(number):
        try:
            for turn in range(5):
                with transaction.atomic():
                    row_id = due_row(f"{number}-{turn}")
                finish(row_id)
        finally:
            connection.close()

    with ThreadPoolExecutor(24) as pool:
        list(pool.map(write, range(24)))
    assert (Account.objects.count(), all_finished()) == (120, True)
