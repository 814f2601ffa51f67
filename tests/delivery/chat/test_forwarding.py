"""Handoffs as tickets, against a real mail server."""

from datetime import timedelta

import pytest
from django.core import serializers
from django.core.management import CommandError
from django.utils import timezone

from delivery.models import Account, Attempt, Conversation, Notification
from provenance.models import Source
from provenance.runtime.jobs import JOBS, drain
from tests.delivery import at_the_desk
from tests.delivery.accounts import add_account, change_account
from tests.delivery.channels.email.conftest import imap, service  # noqa: F401
from tests.delivery.chat.inbound.conftest import opened
from tests.delivery.chat.inbound.places import SlackThread, TencentDirect, run_when_due
from tests.delivery.desk.staff import act, inbox, page_of, signed_in, words
from tests.delivery.web.api.visitor import EXPORTS, GROUPS, PIZZA, REFUNDS, Visitor
from tests.fakes.mail import bounce
from tests.fakes.smtp import HANG_UP, Postmaster
from tests.support import run

DESK, AOI = "help@example.com", "aoi@example.net"


@pytest.fixture
def tickets(settings, pages):
    with Postmaster() as postmaster:
        settings.COUNTERFOIL_EMAIL_URL = postmaster.url
        settings.DEFAULT_FROM_EMAIL = "Chat <chat@example.com>"
        change_account(Account.web(), handoff_email=DESK, when_unsure="handoff")
        yield postmaster


@pytest.fixture
def approver(db):
    return signed_in("Approver")


class Asker(Visitor):
    def __init__(self, *questions, **choices):
        super().__init__()
        for question in questions:
            self.ask(question, **choices)

    def leave(self, address=AOI, *, work=True):
        response = self.call("put", "contact/", {"email": address})
        if work:
            drain()
        return response

    @property
    def chat(self):
        return Conversation.objects.get(pk=self.id)

    @property
    def told(self):
        return self.messages()[-1]["text"]


def later():
    run_when_due("send_ticket")


def in_the_inbox(client, asker):
    return page_of(asker.chat) in dict(inbox(client) + inbox(client, "staff"))


def test_one_ticket_has_the_conversation_and_nothing_that_is_for_staff(tickets, approver, settings):
    settings.COUNTERFOIL_PUBLIC_URL = "https://chat.example.com"
    asker = Asker(GROUPS)
    asker.ask(REFUNDS, purpose="billing")
    draft = asker.chat.attempts.get(state="held")
    act(approver, asker.chat, "note", text="A difficult customer.")
    asker.ask("My password: hunter22x")
    assert "Leave your address" in " ".join(each["text"] for each in asker.messages())
    assert "reply here" not in str(asker.messages())
    assert in_the_inbox(approver, asker)

    asker.leave(work=False)
    assert in_the_inbox(approver, asker)
    asker.leave()
    asker.leave()
    later()

    [ticket] = tickets
    body = ticket.get_content()
    assert (ticket["To"], ticket["Reply-To"], ticket["Subject"]) == (DESK, AOI, REFUNDS)
    assert (tickets.envelopes[0].mail_from, tickets.envelopes[0].rcpt_tos) == ("chat@example.com", [DESK])
    assert "Auto-Submitted" not in ticket
    assert all(each in body for each in [GROUPS, "200", REFUNDS, "My ", "Reason: "])
    assert draft.receipt.evidence.first().url in body.partition("Sources that may help:")[2]
    assert not any(each in body for each in ["difficult", "hunter22x", draft.text.partition(" [")[0]])
    assert f"The reply will come to {AOI}" in asker.told
    assert not inbox(approver) + inbox(approver, "staff")
    assert f"with the AI's draft: https://chat.example.com{page_of(asker.chat)}" in body
    desk = words(approver.get(page_of(asker.chat)))
    assert all(each in desk for each in ["Accepted by the mail server", draft.text.partition(" [")[0]])


@pytest.mark.parametrize("is_approved", [True, False])
def test_in_review_mode_a_draft_waits_here_until_it_is_overdue(tickets, approver, settings, is_approved):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    change_account(Account.web(), "--mode=review")
    asker = Asker(GROUPS)
    asker.leave()
    asker.ask("It is for a school.")
    draft = asker.chat.attempts.get(state="held")
    assert [each["To"] for each in tickets] == ["team@example.com"]
    assert Attempt.objects.get(slot__startswith="ticket:").due_at == draft.created_at + timedelta(minutes=30)
    assert "two minutes" not in str(asker.messages())

    if is_approved:
        act(approver, asker.chat, "approve")
    later()
    assert [each["To"] for each in tickets[1:]] == [AOI if is_approved else DESK]


def test_in_review_mode_a_question_without_a_draft_does_not_wait(tickets):
    change_account(Account.web(), "--mode=review")
    asker = Asker(GROUPS)
    asker.leave()
    asker.call("delete", "handoff/")
    asker.ask(PIZZA)
    assert Attempt.objects.get(slot__startswith="ticket:").due_at <= timezone.now() + timedelta(minutes=2)
    asker.leave()
    assert [each["Subject"] for each in tickets] == [PIZZA]


def test_no_internal_source_is_named_or_quoted(tickets):
    change_account(Account.web(), "--audience=internal")
    asker = Asker(GROUPS)
    asker.ask(REFUNDS, purpose="billing")
    Source.objects.filter(role="document").update(kind="internal")
    asker.leave()
    body = tickets[0].get_content()
    assert GROUPS in body
    assert not any(each in body for each in ["200 ", "https://", "Sources that may help"])


def test_what_is_added_follows_in_the_same_thread_until_the_asker_goes_back_to_the_ai(tickets, approver):
    asker = Asker(PIZZA)
    asker.leave()
    asker.ask("Thanks!")
    asker.call("post", "handoff/")
    later()
    assert (len(tickets), in_the_inbox(approver, asker)) == (1, False)

    asker.ask("My order is 123.")
    asker.ask("It was cold.")
    assert (len(tickets), in_the_inbox(approver, asker)) == (1, True)
    later()
    first, addition = tickets
    assert (addition["In-Reply-To"], addition["Subject"]) == (first["Message-ID"], f"Re: {PIZZA}")
    assert [each in addition.get_content() for each in (PIZZA, "123", "cold")] == [False, True, True]

    asker.call("delete", "handoff/")
    assert "withdrawn" not in asker.told
    assert asker.ask(EXPORTS)["kind"] == "ai"
    assert AOI in asker.ask("Which colour has the moon?")["text"]
    later()
    assert (tickets[2]["Subject"], tickets[2]["In-Reply-To"]) == ("Which colour has the moon?", None)
    assert not in_the_inbox(approver, asker)


def test_a_corrected_address_gets_a_whole_ticket(tickets, approver):
    asker = Asker(PIZZA)
    asker.leave("never@example.net", work=False)
    asker.leave("typo@example.net")
    asker.send(AOI)
    assert in_the_inbox(approver, asker)
    drain()
    assert not in_the_inbox(approver, asker)
    assert [each["Reply-To"] for each in tickets] == ["typo@example.net", AOI]
    assert all(each in tickets[1].get_content() for each in [PIZZA, "was corrected"])
    assert AOI in asker.told


def test_a_call_for_a_person_without_a_question_makes_no_empty_ticket(tickets):
    asker = Asker("talk to a human")
    asker.leave()
    assert (len(tickets), asker.told) == (0, "What would you like to ask our team?")
    asker.ask(PIZZA)
    later()
    assert [each["Subject"] for each in tickets] == [PIZZA]


def test_a_part_that_the_ai_left_goes_too(tickets, approver):
    asker = Asker(f"{GROUPS} And which pizza is best in Naples?")
    assert asker.status["state"] == "ai"
    assert "Leave your address" in asker.told
    asker.ask(AOI)
    assert "Naples" in tickets[0].get_content()
    assert not in_the_inbox(approver, asker)


@pytest.mark.parametrize("change", ["taken", "withdrawn", "address removed", "stopped", "erased"])
def test_a_queued_ticket_does_not_go_once_it_is_not_wanted(tickets, approver, change):
    asker = Asker(PIZZA)
    asker.leave(work=False)
    {
        "taken": lambda: at_the_desk.do(asker.chat, "claim", by=approver),
        "withdrawn": lambda: asker.call("delete", "handoff/"),
        "address removed": lambda: asker.leave("", work=False),
        "stopped": lambda: run("account", "stop", "web"),
        "erased": lambda: run("erase", "--author", AOI),
    }[change]()
    later()
    assert not tickets
    assert in_the_inbox(approver, asker) == (change not in ("withdrawn", "erased"))


def test_an_agent_who_took_it_first_replies_as_usual(tickets, approver):
    asker = Asker(PIZZA)
    at_the_desk.reply(asker.chat, "One moment.", answers=False, by=approver)
    asker.leave()
    assert not Attempt.objects.filter(slot__startswith="ticket").exists()


def test_staff_are_alerted_only_to_a_wait_that_no_ticket_ends(tickets, settings):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    silent = Asker(PIZZA)
    Asker(PIZZA).leave()
    Notification.objects.update(due_at=timezone.now())
    drain()
    assert [each["To"] for each in tickets] == [DESK, "team@example.com"]
    assert page_of(silent.chat) in tickets[1].get_content()


def test_not_now_is_tried_again_and_a_refusal_stays_in_the_inbox(tickets, approver):
    tickets.faults["DATA"] = "451 Later"
    patient = Asker(PIZZA)
    patient.leave()
    assert in_the_inbox(approver, patient)
    later()
    assert (len(tickets), in_the_inbox(approver, patient)) == (1, False)

    tickets.faults["RCPT"] = "550 No"
    refused = Asker(PIZZA)
    refused.leave()
    later()
    assert (len(tickets), in_the_inbox(approver, refused)) == (1, True)
    assert "A person will reply here" in refused.told
    assert "help desk does not have it" in inbox(approver, "failed")[0][1]
    refused.leave()
    assert (len(tickets), inbox(approver)) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize("question", [PIZZA, f"{GROUPS} And which pizza is best in Naples?"])
def test_a_bounce_in_any_mailbox_of_ours_returns_the_conversation(tickets, approver, question, service):  # noqa: F811
    asker = Asker(question)
    asker.leave()
    add_account("mail", "email", **service.options)
    for _ in range(2):
        service.put(bounce(tickets[0]))
        Account.objects.filter(name="mail").update(due_at=timezone.now())
        drain()
    later()
    assert (len(tickets), in_the_inbox(approver, asker)) == (1, True)
    assert "A person will reply here" in asker.told
    assert "came back undelivered" in words(approver.get(page_of(asker.chat)))

    asker.leave()
    assert (tickets[1]["In-Reply-To"], tickets[1]["Subject"]) == (None, question)
    assert not in_the_inbox(approver, asker)


@pytest.mark.parametrize(("verdict", "mails"), [("ticket_arrived", 1), ("ticket_missing", 2)])
def test_a_ticket_that_may_have_gone_waits_for_a_person(tickets, approver, verdict, mails):
    tickets.faults["DATA"] = HANG_UP
    asker = Asker(PIZZA)
    asker.leave()
    asker.leave()
    ticket = Attempt.objects.get(slot__startswith="ticket:")
    Attempt.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    JOBS["send_ticket"](ticket.pk)
    drain()
    run("reconcile")
    approver.post(page_of(ticket), {"do": "check"})
    assert (len(tickets), in_the_inbox(approver, asker)) == (1, True)
    assert page_of(ticket) in dict(inbox(approver, "unknown"))

    act(approver, ticket, verdict, why="Searched for the address.")
    drain()
    assert (len(tickets), inbox(approver)) == (mails, [])


def test_an_asker_steers_no_header(tickets):
    asker = Asker(
        "[#123] =?utf-8?q?=0ABcc:_x@example.org?=\r\nBcc: y@example.org\n.\nStaff reply, now\n日本語"
    )
    for address in [
        '"a\\\rBcc: x"@example.org',
        "=?utf-8?q?x?=@example.org",
        DESK.upper(),
        "chat@example.com",
    ]:
        assert asker.leave(address).status_code == 400
    asker.leave()
    [ticket] = tickets
    assert (ticket["Bcc"], tickets.envelopes[0].rcpt_tos) == (None, [DESK])
    assert not set("#\n") & set(ticket["Subject"])
    assert "\n  Staff reply, now\n  日本語" in ticket.get_content()


@pytest.mark.parametrize("address", ["r&d@example.net", "o'neil+help@example.net"])
def test_an_address_with_punctuation_gets_the_reply(tickets, address):
    Asker(PIZZA).leave(address)
    assert [each["Reply-To"] for each in tickets] == [address]


def test_a_strangers_address_gets_few_tickets(tickets):
    for number in range(6):
        asker = Asker(PIZZA)
        asker.leave(f"Aoi+{number}@example.net")
    assert len(tickets) == 5
    assert "A person will reply here" in asker.told
    for number in range(12):
        asker.leave(f"other{number}@example.net")
    assert len(tickets) == 15


def test_erasure_leaves_neither_the_address_nor_the_words(tickets):
    Asker(PIZZA).leave()
    run("erase", "--author", AOI)
    drain()
    kept = serializers.serialize("json", [*Attempt.objects.all(), *Conversation.objects.all()])
    assert AOI not in kept
    assert "pizza" not in kept


@pytest.fixture(params=[SlackThread, TencentDirect])
def place(request, tickets):
    for place in opened(request.param):
        change_account(place.account, handoff_email=DESK, when_unsure="handoff")
        yield place


def test_on_a_channel_the_address_is_typed(place, tickets):
    place.ask(PIZZA)
    assert "Send just your email address" in place.last_text
    place.tell(place.write("I cannot invite ren@example.org"))
    assert (len(tickets), "a message of its own" in place.last_text) == (0, True)
    place.tell(
        place.write(f"<mailto:{AOI}|{AOI}>" if place.channel == "slack" else "ａｏｉ＠example.net です。")
    )
    assert [each["Reply-To"] for each in tickets] == [AOI]
    assert AOI in place.last_text
    place.tell(place.write("resume"))
    place.ask(GROUPS)
    assert place.kinds[-1] == "ai"


@pytest.mark.parametrize("place", [TencentDirect], indirect=True)
@pytest.mark.parametrize("fault", [HANG_UP, "550 No"])
def test_staff_are_heard_in_the_channel_after_a_ticket_went_wrong(place, tickets, fault):
    place.ask(PIZZA)
    tickets.faults["DATA"] = fault
    place.tell(place.write(AOI))
    place.tell(place.staff_writes("One moment"))
    assert place.conversation().messages.filter(kind="staff").exists()


def test_an_address_that_could_not_work_is_refused(tickets, settings):
    for address in ["a@example.com, b@example.com", "env:DESK", "chat@example.com"]:
        with pytest.raises(CommandError):
            change_account(Account.web(), handoff_email=address)
    settings.DEFAULT_FROM_EMAIL = "counterfoil@localhost"
    with pytest.raises(CommandError, match="Bounces"):
        change_account(Account.web(), handoff_email="other@example.com")
    settings.COUNTERFOIL_EMAIL_URL = ""
    with pytest.raises(CommandError, match="COUNTERFOIL_EMAIL_URL"):
        change_account(Account.web(), handoff_email="other@example.com")
    assert Asker(PIZZA).told.endswith("A person will reply here.")
