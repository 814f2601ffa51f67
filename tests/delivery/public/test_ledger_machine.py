"""Any order of replies, faults, crashes and staff decisions keeps the ledger's promises."""

from contextlib import suppress
from itertools import pairwise
from unittest.mock import patch

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from delivery.channels.testing.faults import Fault
from delivery.models import Attempt, Transition
from provenance.runtime.jobs import JOBS, drain
from tests.delivery.accounts import add_account, change_account
from tests.delivery.at_the_desk import desk
from tests.delivery.channels.adapters import adapter_of
from tests.delivery.desk.staff import page_of
from tests.delivery.public.replying import let_time_pass, reply
from tests.fakes.qiita import TOKEN, FakeQiita
from tests.support import run

QiitaChannel = adapter_of("qiita")
NEXT_STATES = {
    "": {"preparing"},
    "preparing": {"reserved", "held", "cancelled"},
    "held": {"preparing", "reserved", "cancelled"},
    "reserved": {"unknown", "held", "cancelled"},
    "unknown": {"verified", "failed", "reserved"},
}
TROUBLES = [
    None,
    "death before",
    "death after",
    *(each for each in Fault if each != Fault.STORED_THEN_SILENCE),
]
ARTICLES = st.sampled_from([0, 1])


class Killed(BaseException):
    """Like SIGKILL, no `except Exception` sees it."""


class Ledger(RuleBasedStateMachine):
    def __init__(self, service, reached):
        super().__init__()
        self.service, self.reached = service, reached
        self.savepoint = transaction.savepoint()
        self.articles = [service.add_item(), service.add_item()]
        self.desk = desk()
        self.seen = {}  # what a page that staff left open still shows, by article
        service.reads_fail = False

    def teardown(self):
        try:
            self.service.reads_fail = False
            self.service.store_late_posts()
            run("reconcile")
            self.no_target_gets_two_posts()
            self.reached.update(Transition.objects.values_list("from_state", "to_state"))
            for article in self.articles:
                if self.service.our_comments(article["id"]):
                    states = self.attempts(article).values_list("state", "reason")
                    # Only a person's mistaken word can leave a stored post unverified.
                    assert {("verified", "read_back"), ("failed", "confirmed_not_posted")} & set(states)
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def attempts(self, article):
        return Attempt.objects.filter(target=f"qiita:{article['id']}").order_by("pk")

    def troubled(self, trouble, work):
        send = QiitaChannel.send

        def send_in_trouble(channel, post):
            assert Attempt.objects.filter(post__key=post.key, state="unknown").exists()
            if trouble == "death before":
                raise Killed
            if isinstance(trouble, Fault):
                self.service.fail_next(trouble)
            sent = send(channel, post)
            if trouble == "death after":
                raise Killed
            return sent

        with patch.object(QiitaChannel, "send", send_in_trouble), suppress(Killed):
            work()

    @initialize(trouble=st.sampled_from(TROUBLES), later_mode=st.sampled_from(["auto", "review"]))
    def begin_with_a_send(self, trouble, later_mode):
        self.account = add_account("a", "qiita", "--base-url", self.service.url, "--mode=auto", token=TOKEN)
        self.reply(0, "Yes.", trouble)
        change_account(self.account, "--mode", later_mode)
        self.reply(1, "Yes.", trouble)

    @rule(article=ARTICLES, text=st.sampled_from(["Yes.", "Yes!"]), trouble=st.sampled_from(TROUBLES))
    def reply(self, article, text, trouble):
        self.troubled(trouble, lambda: reply(self.articles[article]["url"], account="a", text=text))
        self.seen[article] = self.attempts(self.articles[article]).last()

    @rule(trouble=st.sampled_from(TROUBLES))
    def time_passes_and_workers_run(self, trouble):
        let_time_pass()
        self.troubled(trouble, drain)

    @rule()
    def every_task_is_repeated(self):
        let_time_pass()
        for attempt in Attempt.objects.all():
            JOBS["send_attempt"](attempt.pk)

    @rule(
        decision=st.sampled_from(["approve", "reject", "prepare_again", "not_posted"]),
        on_a_stale_page=st.booleans(),
    )
    def staff_decide(self, decision, on_a_stale_page):
        if decision == "not_posted":
            self.service.store_late_posts()  # no ledger survives a wrong word about a post still on its way
        for attempt in list(self.seen.values() if on_a_stale_page else Attempt.objects.all()):
            shown = {"attempt": attempt.pk, "text_hash": attempt.text_hash}
            typed = {"do": decision, "why": "I looked at the page.", "on_my_word": "on"}
            assert self.desk.post(page_of(attempt), shown | typed).status_code in (302, 400, 409)
        self.seen.clear()

    @rule(event=st.sampled_from(["late posts land", "reads fail", "reads work", "stop", "start"]))
    def meanwhile(self, event):
        if event == "late posts land":
            self.service.store_late_posts()
        elif event.startswith("reads"):
            self.service.reads_fail = event == "reads fail"
        else:
            run("account", event, self.account.name)
            self.account.refresh_from_db()

    @invariant()
    def no_target_gets_two_posts(self):
        for article in self.articles:
            ids = [comment["id"] for comment in self.service.our_comments(article["id"])]
            live = list(self.attempts(article).exclude(state__in=["failed", "cancelled"]))
            assert len(ids) <= 1
            assert len(live) <= 1
            assert all([attempt.remote_id] == ids for attempt in live if attempt.state == "verified")

    @invariant()
    def history_is_whole_and_lawful(self):
        for attempt in Attempt.objects.prefetch_related("history"):
            steps = list(attempt.history.all())
            assert steps[-1].to_state == attempt.state
            assert all(first.to_state == second.from_state for first, second in pairwise(steps))
            for step in steps:
                assert step.to_state in {step.from_state, *NEXT_STATES.get(step.from_state, ())}
                if step.from_state == "unknown" and step.to_state in ("reserved", "failed"):
                    assert step.reason in ("not_now", "refused", "confirmed_not_posted")


@pytest.mark.django_db
@pytest.mark.slow
def test_the_ledger_keeps_its_invariants():
    reached = set()
    with FakeQiita() as service:
        run_state_machine_as_test(
            lambda: Ledger(service, reached), settings=settings(max_examples=40, stateful_step_count=15)
        )
    assert {("reserved", "unknown"), ("unknown", "verified"), ("preparing", "held")} <= reached
