import time
from datetime import timedelta

import pytest
from django.utils import timezone

from delivery.models import Account, Attempt
from provenance.models import Capture
from provenance.runtime.jobs import CHORES, JOBS, drain
from tests.delivery import at_the_desk
from tests.delivery.public.replying import ledger, reply, x_link
from tests.fakes.x import BYSTANDER, US, problem
from tests.support import run


def poll(x):
    Account.objects.update(due_at=timezone.now())
    JOBS["poll_mentions"](x.account.pk)
    return [row["target"] for row in ledger()]


def test_a_new_account_is_polled_and_each_mention_answered_once(x, pages, settings):
    settings.CELERY_BROKER_URL = "memory://"  # so that the check runs in this process
    post = x.add_post()
    x.add_post("Follow @example_bot", US)
    drain()
    Account.objects.update(cursor={})
    assert poll(x) == [f"x:{post}"]
    assert (ledger()[0]["state"], len(x.our_replies(post))) == ("verified", 1)


def test_a_failed_poll_is_shown_and_loses_no_mention(x):
    post = x.add_post()
    x.reads_fail = True
    assert poll(x) == []
    assert "HTTP 503" in run("account", "list")
    x.reads_fail = False
    assert poll(x) == [f"x:{post}"]
    assert "HTTP 503" not in run("account", "list")


def test_an_edit_does_not_bring_back_a_rejected_mention(x):
    post = x.add_post()
    poll(x)
    at_the_desk.decide(Attempt.objects.get(), "reject", why="Spam")
    x.edit(post, "@example_bot Again")
    assert len(poll(x)) == 1


@pytest.mark.parametrize(
    "words", ["STOP", "Please don’t reply to me again.", "もう返信しないでください", "配信停止"]
)
def test_someone_who_asks_us_to_stop_gets_no_more_replies(x, words):
    x.add_post(f"@example_bot {words}")
    x.add_post()
    other = x.add_post("@example_bot How do I stop a sync?", BYSTANDER)
    assert poll(x) == [f"x:{other}"]


def test_polling_can_be_switched_off(x):
    run("account", "set", "x", "--set", "poll_minutes=0")
    x.add_post()
    assert (poll(x), x.requests) == ([], [])


def test_a_post_deleted_on_x_is_erased_within_a_day_and_keeps_its_target(x):
    deleted, kept = x.add_post("@example_bot Regrettable"), x.add_post()
    attempt = reply(x_link(deleted), account="x")
    reply(x_link(kept), account="x")
    del x.posts[deleted]
    Capture.objects.update(last_seen_at=timezone.now() - timedelta(hours=13))
    x.reads_fail = True
    CHORES["erase_deleted_posts"]()
    assert not Capture.objects.exclude(erased_at=None).exists()
    x.reads_fail = False
    CHORES["erase_deleted_posts"]()
    assert not Capture.objects.filter(text__contains="Regrettable").exists()
    assert Capture.objects.get(source__native_id=kept).is_intact
    assert reply(x_link(deleted), account="x")["id"] == attempt["id"]
    x.requests.clear()
    CHORES["erase_deleted_posts"]()
    assert x.requests == []


def test_a_rate_limited_poll_waits_until_the_reset(x):
    x.respond = lambda request: problem(429, "Too many", **{"x-rate-limit-reset": int(time.time()) + 900})
    poll(x)
    assert Account.objects.get().due_at > timezone.now() + timedelta(minutes=14)


@pytest.mark.parametrize(("options", "is_kept"), [([], False), (["--set", "keep_days="], True)])
def test_old_posts_are_erased_unless_the_account_keeps_them_and_then_the_check_warns(x, options, is_kept):
    run("account", "set", "x", *options)
    reply(x_link(x.add_post()), account="x")
    Capture.objects.update(observed_at=timezone.now() - timedelta(days=31))
    CHORES["erase_deleted_posts"]()
    assert Capture.objects.filter(erased_at=None).exists() is is_kept
    said = run("account", "check", "x")
    assert ("keep_days" in said, "two hours" in said) == (is_kept, True)
