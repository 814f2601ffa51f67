"""One reply reaches the service at most once, whatever goes wrong."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from delivery.channels.testing.faults import Fault
from delivery.channels.testing.server import Response
from delivery.ledger.sending import release
from delivery.ledger.states import Overtaken
from delivery.models import Attempt, Transition
from delivery.public.replies import finish
from provenance.runtime.jobs import JOBS, claim, drain
from tests.delivery.at_the_desk import desk
from tests.delivery.desk.staff import page_of, words
from tests.delivery.public.replying import (
    TEXT,
    ledger,
    let_time_pass,
    outcome,
    queued,
    reply,
    started,
    x_link,
)
from tests.fakes.qiita import TOKEN
from tests.support import ROOT, database_url, run

shared_database = pytest.mark.django_db(transaction=True)


def at_once(*tasks):
    barrier = threading.Barrier(len(tasks))

    def on_its_own_connection(task):
        try:
            barrier.wait()
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(on_its_own_connection, tasks))


def say_it_was_not_posted(attempt, client):
    return client.post(page_of(attempt), {"do": "not_posted", "why": "It is not there.", "on_my_word": "on"})


def test_a_reply_is_posted_read_back_and_logged(qiita, article):
    attempt = reply(article["url"])
    [comment] = qiita.our_comments(article["id"])
    assert comment["body"] == f"{TEXT}\n"
    assert (attempt["state"], attempt["remote_id"]) == ("verified", comment["id"])
    assert ledger() == [attempt]
    steps = list(Transition.objects.all())
    assert [*dict.fromkeys(step.to_state for step in steps)] == [
        "preparing",
        "reserved",
        "unknown",
        "verified",
    ]
    assert all(step.actor for step in steps)
    assert any(comment["id"] in step.service_reply for step in steps)


@pytest.mark.parametrize("fault", [Fault.STORED_THEN_504, Fault.STORED_THEN_RESET, Fault.STORED_THEN_GARBAGE])
def test_a_lost_reply_is_unknown_until_it_is_read_back(qiita, article, fault):
    qiita.fail_next(fault)
    assert reply(article["url"])["state"] == "unknown"
    assert "1 verified, 0 still unknown" in run("reconcile")
    assert qiita.post_calls == 1


def test_an_edited_retry_at_another_spelling_of_the_url_is_refused(qiita, article):
    qiita.fail_next(Fault.STORED_LATE)
    first = reply(article["url"])
    assert reply(f"http://qiita.com/items/{article['id']}/?utm=1#top", text=f"{TEXT}!") == first
    assert qiita.post_calls == 1


def test_a_post_that_is_not_seen_is_looked_for_with_backoff_and_never_resent(qiita, article):
    qiita.fail_next(Fault.STORED_LATE)
    attempt = Attempt.objects.get(pk=reply(article["url"])["id"])
    waits = []
    for _ in range(3):
        let_time_pass()
        drain()
        attempt.refresh_from_db()
        waits.append((attempt.due_at - attempt.last_checked_at).total_seconds())
    assert (outcome(attempt), waits) == (("unknown", "not_seen"), [10, 20, 40])
    qiita.store_late_posts()
    let_time_pass()
    JOBS["reconcile_attempt"](attempt.pk)
    assert (ledger()[0]["state"], qiita.post_calls) == ("verified", 1)


def test_an_accepted_post_whose_text_differs_is_not_verified(qiita, article):
    add_comment = qiita.add_comment
    qiita.add_comment = lambda item, body, user: add_comment(item, body[:10], user)
    assert outcome(reply(article["url"])) == ("unknown", "not_seen")


def test_a_rate_limit_waits_and_then_sends(qiita, article):
    qiita.fail_next(Fault.RATE_LIMIT)
    assert outcome(reply(article["url"])) == outcome(reply(article["url"])) == ("reserved", "not_now")
    let_time_pass()
    assert reply(article["url"])["state"] == "verified"
    assert (qiita.post_calls, qiita.stored_count) == (2, 1)


def test_a_refusal_frees_the_target_and_logs_no_secret(qiita, article):
    qiita.refused = lambda: Response({"type": "forbidden", "message": f"Bearer {TOKEN}"}, 403)
    qiita.fail_next(Fault.REFUSED)
    assert reply(article["url"])["state"] == "failed"
    assert "Bearer [secret]" in Transition.objects.last().service_reply
    assert reply(article["url"])["state"] == "verified"


def test_a_wrong_word_that_it_was_not_posted_still_makes_no_duplicate(qiita, article):
    qiita.fail_next(Fault.STORED_THEN_504)
    attempt = Attempt.objects.get(pk=reply(article["url"])["id"])
    qiita.reads_fail = True  # or the desk would find the post itself
    say_it_was_not_posted(attempt, desk())
    assert ledger()[0]["state"] == "failed"
    qiita.reads_fail = False
    assert outcome(reply(article["url"])) == ("held", "already_replied")


@shared_database
def test_during_the_call_nobody_can_free_the_target_or_lose_its_reply(qiita, article):
    pages = []

    def meddle():
        run("reconcile")
        pages.append(say_it_was_not_posted(Attempt.objects.get(), desk()))

    qiita.next_fault = lambda request: at_once(meddle) and Fault.RATE_LIMIT
    assert outcome(reply(article["url"])) == ("reserved", "not_now")
    [page] = pages
    assert (page.status_code, "may still be running" in words(page, "//body")) == (400, True)


@shared_database
@pytest.mark.slow
def test_a_worker_killed_after_the_send_leaves_unknown(qiita, article, settings):
    def kill_the_sender(request):
        worker.kill()

    qiita.next_fault = kill_the_sender
    environment = {**os.environ, "DATABASE_URL": database_url(), "DJANGO_SETTINGS_MODULE": "config.settings"}
    command = ["reply", article["url"], "--account", "qiita", "--text", TEXT]
    worker = subprocess.Popen([sys.executable, ROOT / "manage.py", *command], env=environment)
    assert worker.wait(120) == -9
    assert outcome(reply(article["url"])) == ("unknown", "sending")
    let_time_pass()
    drain()
    assert (ledger()[0]["state"], qiita.post_calls) == ("verified", 1)


@shared_database
def test_a_task_delivered_to_two_workers_and_again_later_posts_once(qiita, article):
    attempt = queued(qiita.account, article["url"])
    at_once(*[lambda: JOBS["send_attempt"](attempt.pk)] * 2)
    let_time_pass()
    JOBS["send_attempt"](attempt.pk)
    assert ([row["state"] for row in ledger()], qiita.post_calls) == (["verified"], 1)


@shared_database
def test_a_sender_that_outlives_its_lease_does_not_post_beside_its_successor(qiita, article):
    attempt = queued(qiita.account, article["url"])
    respond = qiita.respond

    def stall_while_another_worker_sends(request):
        response = respond(request)
        if request.path.endswith("/comments"):
            qiita.respond = respond
            at_once(lambda: (let_time_pass(), JOBS["send_attempt"](attempt.pk)))
        return response

    qiita.respond = stall_while_another_worker_sends
    JOBS["send_attempt"](attempt.pk)
    assert (ledger()[0]["state"], qiita.post_calls) == ("verified", 1)


@shared_database
def test_of_two_connections_that_reserve_one_row_one_wins(qiita, article):
    run("account", "set", "qiita", "--mode", "review")
    attempt_id = reply(article["url"])["id"]

    def reserve(loaded):
        try:
            release(loaded, actor="test")
        except Overtaken:
            return "lost"
        return finish(loaded).state

    first, second = Attempt.objects.get(pk=attempt_id), Attempt.objects.get(pk=attempt_id)
    assert sorted(at_once(lambda: reserve(first), lambda: reserve(second))) == ["lost", "verified"]
    assert qiita.post_calls == 1


@shared_database
def test_competing_runs_share_one_attempt(qiita, article):
    assert len({attempt["id"] for attempt in at_once(*[lambda: reply(article["url"])] * 4)}) == 1
    assert ([row["state"] for row in ledger()], qiita.post_calls) == (["verified"], 1)


def test_an_abandoned_preparing_row_is_recovered_when_its_lease_ends(qiita, article):
    attempt = started(qiita.account, article["url"])
    assert claim(Attempt.objects.all(), attempt.pk)  # by a worker that then dies
    assert reply(article["url"])["state"] == "preparing"
    let_time_pass()
    drain()
    assert (ledger()[0]["state"], qiita.post_calls) == ("verified", 1)


@pytest.mark.parametrize("channel", ["qiita", "x"])
@pytest.mark.parametrize("backed_up", ["before the reply", "while it was queued"])
def test_a_restored_older_ledger_does_not_post_again(request, channel, backed_up):
    service = request.getfixturevalue(channel)
    url = service.add_item()["url"] if channel == "qiita" else x_link(service.add_post())
    if backed_up == "while it was queued":
        queued(service.account, url)
    backup = connection.savepoint()
    assert reply(url, account=channel)["state"] == "verified"
    connection.savepoint_rollback(backup)
    assert "verified" not in [row["state"] for row in ledger()]
    drain()
    assert outcome(reply(url, account=channel)) == ("held", "already_replied")
    assert service.post_calls == 1
