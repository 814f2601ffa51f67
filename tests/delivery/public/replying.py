"""Replying as an operator does."""

import json
from datetime import timedelta

from django.utils import timezone

from delivery.ledger.review import approve
from delivery.models import Attempt
from delivery.public.check_job import check_public_reply
from delivery.public.draft_job import draft_public_reply
from delivery.public.replies import finish, start_reply
from tests.delivery.factories import StaffFactory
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


def queued(account, url, text=TEXT):
    """An attempt that is checked and `reserved`, and not yet sent."""
    attempt, _ = start_reply(account, url, actor="test", text=text)
    draft_public_reply(attempt.pk)
    check_public_reply(attempt.pk)
    attempt.refresh_from_db()
    assert attempt.state == "reserved"
    return attempt


def approved(attempt_id):
    attempt = Attempt.objects.get(pk=attempt_id)
    approve(attempt, by=StaffFactory(), text_hash=attempt.text_hash)
    return finish(attempt)


def let_time_pass():
    """Ends every lease and wait."""
    Attempt.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))
