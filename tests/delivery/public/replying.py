"""Replying as an operator does."""

import json
from datetime import timedelta

from django.utils import timezone

from delivery.models import Attempt
from provenance.runtime.jobs import JOBS, drain
from tests.delivery import at_the_desk
from tests.support import run

TEXT = "A group holds up to 200 members."


def reply(url, *options, account="qiita", text=TEXT):
    wording = [] if text is None else ["--text", text]
    return json.loads(run("reply", url, "--account", account, *wording, *options, "--json"))


def ledger():
    return json.loads(run("ledger", "--json"))


def outcome(attempt):
    return (
        (attempt["state"], attempt["reason"])
        if isinstance(attempt, dict)
        else (attempt.state, attempt.reason)
    )


def x_link(post_id):
    return f"https://x.com/aoi/status/{post_id}"


def started(account, url, text=TEXT, purpose=""):
    """An attempt that staff have asked for, and that no worker has touched yet."""
    wording = {"text": text} if text else {}
    request = {"do": "start", "account": account.pk, "url": url, "purpose": purpose, **wording}
    assert at_the_desk.desk().post("/admin/reply/", request).status_code == 302
    return account.attempts.latest("pk")


def finished(attempt):
    drain()
    attempt.refresh_from_db()
    return attempt


def queued(account, url, text=TEXT):
    """An attempt that is checked and `reserved`, and not yet sent."""
    attempt = started(account, url, text)
    JOBS["draft_public_reply"](attempt.pk)
    JOBS["check_public_reply"](attempt.pk)
    attempt.refresh_from_db()
    assert attempt.state == "reserved"
    return attempt


def approved(attempt_id):
    attempt = Attempt.objects.get(pk=attempt_id)
    at_the_desk.decide(attempt, "approve")
    return finished(attempt)


def let_time_pass():
    """Ends every lease and wait."""
    Attempt.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))
