"""Visitors, staff and workers act in any order. A question stays in someone's hands until it is settled."""

import json
from contextlib import suppress
from datetime import timedelta
from functools import cache
from uuid import uuid4

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from delivery.channels.chat import ChatMessage, Event, Received, Role, Scope, Thread
from delivery.channels.protocol import Outcome, Sent, Traits
from delivery.models import Account, Attempt, Conversation, Message
from provenance.runtime.jobs import JOBS, drain
from receipts.drafters.quoting import QuotingDrafter
from receipts.models import Purpose
from tests.delivery import at_the_desk
from tests.delivery.channels.adapters import adapter_of
from tests.delivery.chatting import GROUP_SIZE, REFUND, call, erase_message, press, send
from tests.delivery.desk.staff import page_of, select, words
from tests.fakes.smtp import HANG_UP, Postmaster

UNSURE, UNSURE_AND_REVIEWED = "security", "implementation_experience"  # purposes under which nothing is sure
SMALL_TALK = ["Hello!", "talk to a human"]
COMPLAINTS = ["I don't see it", "My group holds far too few members"]
SAID = [
    (GROUP_SIZE, "product_spec"),
    ("Can administrators export the message history?", "product_spec"),
    ("Which pizza is best in Naples?", "product_spec"),
    (REFUND, "billing"),
    *[(GROUP_SIZE, UNSURE)] * 3,
    (GROUP_SIZE, UNSURE_AND_REVIEWED),
    (f"{GROUP_SIZE} And which pizza is best in Naples?", UNSURE),
    (f"{GROUP_SIZE} And which pizza is best in Naples?", "product_spec"),
    *((text, "product_spec") for text in [*SMALL_TALK, *COMPLAINTS]),
]
TICKS = st.sampled_from([slice(0), slice(1), slice(-1, None), slice(None)])  # none, first, last or all
THREAD = "thread"
MEANWHILE = ["ask_another", "ask_for_a_person", "take", "reply", "crash", "press_the_first"]


class HearingChannel(adapter_of("web")):
    """The web chat, which also hears by webhook of deleted messages and of staff who write elsewhere."""

    def receive(self, webhook):
        return Received({}, (Event(uuid4().hex, json.loads(webhook.body)),))

    def confirm(self, event):
        thread = Thread(THREAD, Scope.DIRECT, {})
        return ChatMessage(remote_id=event.id, thread=thread, sent_at=timezone.now(), **event.claim)

    def read(self, address, *, since):
        return []

    def is_copy(self, post, message):
        return False


class QueuedChannel(HearingChannel):
    """Like a chat service: what we say waits for a worker, and may be refused."""

    traits = Traits()
    outcome = Outcome.ACCEPTED

    def send(self, post):
        return Sent(QueuedChannel.outcome, remote_id=post.key)


class WorkerKilled(BaseException):
    pass


class InterruptedDrafter(QuotingDrafter):
    meanwhile = []

    def draft(self, brief):
        while self.meanwhile:
            self.meanwhile.pop()()
        return super().draft(brief)


class Support(RuleBasedStateMachine):
    def __init__(self, account, help_desk):
        super().__init__()
        self.help_desk = help_desk
        help_desk.clear()
        self.savepoint = transaction.savepoint()
        self.chat, self.desk = Conversation.objects.create(account=account, key=THREAD), at_the_desk.desk()
        self.on_screen = 0  # the last question that the agent has seen
        self.may_be_dropped, self.meant_by_a_reply, self.consented = set(), set(), set()

    def questions(self):
        return self.chat.messages.filter(kind="user").select_related("answer")

    def as_the_asker(self, method, path, body="", *, may_be_late=False):
        response = call(self.chat, method, path, body)
        assert response.status_code in ((200, 409) if may_be_late else (200,)), response.text
        return response.status_code == 200

    def as_staff(self, action, record=None, *, refusals=(), **values):
        response = self.desk.post(page_of(record or self.chat), {"do": action, **values})
        assert response.status_code in (302, *refusals), words(response)
        return response.status_code == 302

    def hear(self, **message):
        response = Client().post(f"/hooks/{self.chat.account.name}/", message, "application/json")
        assert response.status_code == 200
        drain(["check"])
        assert self.chat.account.events.latest("pk").state == "applied"

    def ids_on_the_page(self, control):
        values = select(
            self.desk.get(page_of(self.chat), {"live": 1}),
            f"//*[@class='open-question']//*[@name='{control}']/@value",
        )
        return {int(each) for each in values} - {0}

    def unanswered(self):
        return self.questions().filter(pk__in=self.ids_on_the_page("closes"))

    def perhaps_answered(self):
        """Those beside which the page offers "Already answered"."""
        return self.questions().filter(pk__in=self.ids_on_the_page("question"))

    def waiting_pages(self):
        rows = "//a[@data-row][.//*[contains(@class, 'kind-conversation') or contains(@class, 'kind-draft')]]"
        return set(select(self.desk.get("/admin/", {"live": 1}), f"{rows}/@href"))

    def waits(self):
        return page_of(self.chat) in self.waiting_pages()

    def open_ids(self, **conditions):
        return {each.pk for each in self.questions().filter(**conditions) if each.is_open}

    @rule(said=st.sampled_from(SAID), consent=st.sampled_from([True, True, True, False, None]))
    def ask(self, said, consent):
        question = send(self.chat, *said, consent)
        if consent:
            self.consented.add(question.pk)

    def ask_another(self):
        self.ask(SAID[1], True)

    @rule()
    def get_suggestions(self):
        self.ask((GROUP_SIZE, UNSURE), True)
        self.draft(None)
        self.send(Outcome.ACCEPTED)

    def offers(self):
        return self.chat.attempts.filter(slot="notice:suggestions", state="verified")

    @precondition(lambda self: self.offers().exists())
    @rule(
        reply=st.sampled_from(["1", "1", "none"]),
        is_old=st.booleans(),
        consent=st.sampled_from([True, None, False]),
    )
    def press(self, reply, is_old, consent):
        offer = self.offers().order_by("id" if is_old else "-id").first()
        pressed = press(self.chat, f"{offer.key}:{reply}", consent)
        assert pressed.status_code in (200, 201), pressed.text
        self.consented.add(pressed.json()["id"])
        if reply == "none":
            assert not offer.receipt.questions.filter(status="suggested").exists()

    def press_the_first(self):
        if self.offers().exists():
            self.press("1", False, True)

    @rule()
    def ask_for_a_person(self):
        was_with_ai = self.chat.lock().state == "ai"
        self.as_the_asker("post", "handoff/")
        last = self.questions().filter(offer=None).last()
        assert not (was_with_ai and last and last.status == "suggested")

    @rule()
    def withdraw(self):
        self.may_be_dropped |= self.open_ids(status="stopped") | self.open_ids(
            status="open", ai_consent=False
        )
        self.as_the_asker("delete", "handoff/", may_be_late=True)

    @precondition(lambda self: self.questions().exists())
    @rule(act=st.sampled_from(["consent", "consent", "refuse", "recall", "erase"]))
    def act_on_the_last_question(self, act):
        question = self.questions().last()
        if act in ("consent", "refuse"):
            undecided = self.open_ids(ai_consent=None) if self.chat.lock().state == "ai" else set()
            choices = {"purpose": question.purpose, "ai_consent": act == "consent"}
            is_taken = self.as_the_asker(
                "post", f"messages/{question.pk}/choices/", choices, may_be_late=True
            )
            if is_taken and act == "consent":
                self.consented |= {question.pk, *undecided}
        else:
            self.may_be_dropped.add(question.pk)
            if act == "recall":
                self.hear(id=question.native_id, recalled=True)
                assert self.questions().get(pk=question.pk).recalled_at
            elif not question.capture.erased_at:
                erase_message(question)

    @rule()
    def look(self):
        self.on_screen = max((each.pk for each in self.questions()), default=0)

    @rule()
    def take(self):
        self.as_staff("take_over")

    def ticked(self, ticks):
        return sorted(self.open_ids(pk__lte=self.on_screen))[ticks]

    @rule(ticks=TICKS, keeps_up=st.booleans())
    def reply(self, ticks=slice(0), keeps_up=False):
        """With nothing ticked it is "One moment". An open page keeps up with what arrives."""
        if keeps_up:
            self.look()
        closes = self.ticked(ticks)
        others, was_waiting = self.open_ids(offer=None) - set(closes), self.waits()
        self.meant_by_a_reply.update(closes)
        turns = self.desk.get(page_of(self.chat), {"live": 1}).context["turns_seen"]
        self.as_staff(
            "reply", text="Here you are.", closes=closes, turns_seen=turns, last_seen=self.on_screen
        )
        assert others <= self.open_ids()
        assert closes or self.waits() or not was_waiting
        assert not self.unanswered().filter(pk__in=closes).exists()

    @precondition(lambda self: self.questions().exists())
    @rule()
    def reply_in_the_channel(self):
        before = self.open_ids(offer=None)  # a press gives way to its question
        self.hear(id=(name := uuid4().hex), role=Role.OUR_ACCOUNT, author_id="staff", text="One moment")
        assert self.chat.messages.filter(kind="staff", native_id=name).exists()
        assert before <= self.open_ids()

    @precondition(lambda self: self.chat.messages.filter(kind="staff").exists() and self.open_ids())
    @rule()
    def mark_answered(self):
        if question := self.perhaps_answered().last():
            self.meant_by_a_reply.add(question.pk)
            self.as_staff("mark_answered", question=question.pk)

    @rule(ticks=TICKS)
    def dismiss(self, ticks):
        closes = self.ticked(ticks)
        self.may_be_dropped.update(closes or self.open_ids(pk__lte=self.on_screen))
        self.as_staff("dismiss", refusals=[409], last_seen=self.on_screen, closes=closes)

    @precondition(lambda self: self.chat.attempts.filter(state="held", kind="ai").exists())
    @rule(approves=st.booleans())
    def decide_on_a_draft(self, approves):
        draft = self.chat.attempts.filter(state="held", kind="ai").last()
        shown = {"attempt": draft.pk, "text_hash": draft.text_hash}
        self.as_staff("approve" if approves else "reject", refusals=[400, 409], why="Wrong.", **shown)

    @rule()
    def hand_back(self):
        waiting = self.unanswered()
        complaints = {each.pk for each in waiting if each.text in COMPLAINTS}
        replied_to = {each.pk for each in self.perhaps_answered() if each.text not in SMALL_TALK}
        if self.as_staff("hand_back", refusals=[409]):
            assert complaints | replied_to <= self.open_ids(status="left")

    @rule()
    def say_one_moment_and_hand_back(self):
        self.ask_another()
        self.reply(slice(0), keeps_up=True)
        self.hand_back()

    def crash(self):
        raise WorkerKilled

    @precondition(lambda self: Conversation.objects.exclude(due_at=None).exists())
    @rule(meanwhile=st.sampled_from([None, None, None, *MEANWHILE]))
    def draft(self, meanwhile):
        InterruptedDrafter.meanwhile[:] = [getattr(self, meanwhile)] if meanwhile else []
        self.let_leases_end()
        with suppress(WorkerKilled):
            JOBS["answer_conversation"](self.chat.pk)
        InterruptedDrafter.meanwhile.clear()

    @precondition(lambda self: self.chat.attempts.filter(state="reserved").exists())
    @rule(outcome=st.sampled_from([Outcome.ACCEPTED, Outcome.ACCEPTED, Outcome.REFUSED]))
    def send(self, outcome):
        QueuedChannel.outcome = outcome
        for attempt in list(self.chat.attempts.filter(state="reserved")):
            JOBS["send_attempt"](attempt.pk)

    @precondition(lambda self: self.chat.account.help_desk)
    @rule(address=st.sampled_from(["aoi@example.net", "aoi@example.net", "ren@example.net", ""]))
    def leave_an_address(self, address):
        self.as_the_asker("put", "contact/", {"email": address})

    def tickets(self, *states):
        return self.chat.attempts.filter(slot__startswith="ticket:", state__in=states)

    @precondition(lambda self: self.chat.account.help_desk)
    @rule(fault=st.sampled_from([None, None, None, "451 Later", "550 No", HANG_UP]))
    def send_the_ticket(self, fault):
        if not self.chat.lock().contact_email:
            self.leave_an_address("aoi@example.net")
        self.help_desk.faults = {"DATA": fault} if fault else {}
        self.let_leases_end()
        for ticket in list(self.tickets("reserved")):
            JOBS["send_ticket"](ticket.pk)

    @precondition(lambda self: self.tickets("unknown").exists())
    @rule()
    def find_the_ticket(self):
        self.as_staff("ticket_arrived", self.tickets("unknown").get())

    @invariant()
    def no_ticket_goes_twice(self):
        assert len(self.help_desk) == self.tickets("verified", "unknown").count()

    def let_leases_end(self):
        for model in (Conversation, Attempt):
            model.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))

    @invariant()
    def each_question_is_in_someones_hands_or_was_settled_on_purpose(self):
        inbox = cache(self.waiting_pages)
        for question in self.questions():
            assert question.pk in self.consented or not question.receipt or not question.receipt.question
            if question.is_open:
                assert self.is_with_the_ai(question) or self.is_in(inbox(), question), question.status
            elif question.status == Message.Status.ANSWERED:
                by_staff = question.answer is None or question.answer.kind == "staff"
                assert question.answer is None or question.answer.state == "verified"
                assert not by_staff or question.pk in self.meant_by_a_reply
            elif question.status == Message.Status.SUGGESTED:
                assert self.offers().filter(receipt=question.receipt).exists()
            elif question.status == Message.Status.FORWARDED:
                assert any(question.text in mail.get_content() for mail in self.help_desk)
            elif question.status == Message.Status.NO_QUESTION:
                assert question.offer or question.text in SMALL_TALK or question.capture.erased_at
            else:
                assert question.pk in self.may_be_dropped, question.status

    def is_with_the_ai(self, question):
        if question.answer:
            return question.answer.state == "reserved"
        chat = Conversation.objects.get(pk=self.chat.pk)
        if chat.state != "ai" or question.status != "open":
            return False
        if question.ai_consent is None:
            return chat.attempts.filter(slot__startswith="notice:choices").exists()
        return question.ai_consent and chat.due_at is not None

    def is_in(self, inbox, question):
        pages = {page_of(each) for each in (self.chat, question.answer) if each}
        return bool(pages & inbox)

    def teardown(self):
        """Once the workers have caught up, what is open waits for a person or for the asker's consent."""
        try:
            QueuedChannel.outcome = Outcome.ACCEPTED
            self.let_leases_end()
            drain(["draft", "send"])
            inbox = self.waiting_pages()
            for question in self.questions():
                if question.is_open and question.ai_consent is not None:
                    assert self.is_in(inbox, question)
        finally:
            transaction.savepoint_rollback(self.savepoint)


@pytest.mark.parametrize(("channel", "address"), [("web", ""), ("queued", ""), ("web", "help@example.com")])
@pytest.mark.slow
def test_no_question_is_lost(channel, address, pages, request):
    configured = request.getfixturevalue("settings")
    configured.COUNTERFOIL_DRAFTER = f"{__name__}.InterruptedDrafter"
    configured.COUNTERFOIL_CHANNELS = {
        **configured.COUNTERFOIL_CHANNELS,
        "web": f"{__name__}.HearingChannel",
        "queued": f"{__name__}.QueuedChannel",
    }
    Purpose.objects.filter(code__in=[UNSURE, UNSURE_AND_REVIEWED]).update(min_relevance=1)
    Purpose.objects.filter(code=UNSURE_AND_REVIEWED).update(needs_review=True)
    account = Account.objects.create(name=channel, channel=channel, options={"handoff_email": address})
    # Shrinking a failure would take minutes, and twenty steps can be read as they are.
    briefly = settings(max_examples=25, stateful_step_count=20, phases=[Phase.generate])
    with Postmaster() as help_desk:
        configured.COUNTERFOIL_EMAIL_URL = help_desk.url
        run_state_machine_as_test(lambda: Support(account, help_desk), settings=briefly)
