"""Reads keep to the pace that a service allows."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from delivery.models import Attempt, WatchedThread
from provenance.runtime.jobs import drain
from tests.delivery.channels.adapters import adapter_of
from tests.delivery.chat.inbound.places import GROUP_SIZE, run_when_due
from tests.fakes.slack import error

TencentChannel = adapter_of("tencent")


def test_a_rate_limited_read_waits_as_long_as_it_is_told_and_uses_up_no_try(slack):
    slack.queue(GROUP_SIZE)
    slack.service.respond = lambda request: error("ratelimited", 429, **{"Retry-After": 120})
    drain()
    for _ in range(6):
        run_when_due("send_attempt")
    answer = Attempt.objects.get(kind="ai")
    assert answer.state == "reserved"
    assert answer.due_at > timezone.now() + timedelta(seconds=100)
    del slack.service.respond
    run_when_due("send_attempt")
    assert slack.kinds == ["ai"]


def test_an_accounts_threads_share_one_pace(tencent, monkeypatch):
    monkeypatch.setattr(TencentChannel, "traits", replace(TencentChannel.traits, polls_per_second=2))
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    for peer in "abcde":
        WatchedThread.objects.create(
            account=tencent.account, key=peer, address={"peer": peer}, read_to=now, active_at=now, due_at=now
        )
    run_when_due("read_thread")
    assert sum("getroammsg" in request.path for request in tencent.service.requests) == 2
    assert WatchedThread.objects.filter(due_at__gt=now).count() == 5
