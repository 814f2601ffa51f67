import hmac
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from delivery.channels.testing.server import FakeServer, Response
from delivery.models import Account, Attempt, Conversation
from provenance.runtime.jobs import CHORES, drain
from tests.delivery import at_the_desk
from tests.delivery.chatting import GROUP_SIZE, REFUND, ask, last, transcript
from tests.delivery.desk.staff import act, answer, asked, inbox, page_of, words
from tests.delivery.public.replying import reply
from tests.delivery.web.api.visitor import Visitor
from tests.fakes.smtp import HANG_UP, Postmaster
from tests.support import run

SATURDAY = datetime(2031, 1, 4, 12, tzinfo=UTC)


class Receiver(FakeServer):
    status = 200

    def respond(self, request):
        return Response(status=self.status)

    def events(self):
        return [request.json["event"] for request in self.requests]


@pytest.fixture
def webhook(settings, pages):
    with Receiver() as receiver:
        settings.COUNTERFOIL_ALERT_WEBHOOK_URL = f"{receiver.url}/alerts"
        settings.COUNTERFOIL_ALERT_WEBHOOK_SECRET = "signing-secret"
        yield receiver


@pytest.fixture
def mailbox(settings, pages):
    with Postmaster() as postmaster:
        settings.COUNTERFOIL_EMAIL_URL = postmaster.url
        yield postmaster


@pytest.fixture
def wait(monkeypatch):
    def advance(start=None, **duration):
        shift = (start or timezone.now()) + timedelta(**duration) - datetime.now(UTC)
        monkeypatch.setattr(timezone, "now", lambda: datetime.now(UTC) + shift)
        CHORES["raise_alerts"]()
        drain()

    return advance


@pytest.mark.parametrize("reply", ["Hold on", "確認します", "Basil is best."])
@pytest.mark.parametrize("is_resolved", [False, True])
def test_a_reply_in_the_channel_ends_no_wait_until_staff_say_so(
    webhook, chatwoot, agent, wait, reply, is_resolved
):
    chatwoot.ask("Which pizza topping is best?")
    chatwoot.tell(chatwoot.staff_writes(reply))
    if is_resolved:
        act(agent, Conversation.objects.get(), "dismiss")
    wait(minutes=31)
    assert ("handoff.overdue" in webhook.events()) != is_resolved


def test_handing_back_after_a_reply_in_the_channel_closes_nothing(chatwoot, agent):
    chatwoot.ask("Which pizza topping is best?")
    chatwoot.tell(chatwoot.staff_writes("Hold on"))
    act(agent, chat := Conversation.objects.get(), "hand_back")
    assert (chat.messages.get(kind="user").status, len(inbox(agent, "conversation"))) == ("left", 1)


def test_writing_again_after_a_reply_in_the_channel_raises_a_new_alert(webhook, chatwoot, wait):
    chatwoot.ask("Which pizza topping is best?")
    chatwoot.tell(chatwoot.staff_writes("Basil is best."))
    wait(minutes=31)
    chatwoot.ask("And which cheese?")
    wait(minutes=1)
    wait(minutes=31)
    assert webhook.events().count("handoff.overdue") == 2


def test_a_handoff_that_nobody_takes_alerts_once_and_once_more_when_overdue(webhook, mailbox, settings, wait):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    conversation = asked("Pizza?")
    wait(minutes=29)
    assert (webhook.events(), len(mailbox)) == (["handoff.opened"], 1)

    wait(minutes=2)
    wait(days=3)

    assert webhook.events() == ["handoff.opened", "handoff.overdue"]
    assert [mail["Subject"] for mail in mailbox] == [
        f"[Counterfoil] Waiting: Visitor {conversation} (web)",
        f"[Counterfoil] Overdue: Visitor {conversation} (web)",
    ]
    assert page_of(conversation) in mailbox[0].get_content()


def test_the_webhook_is_signed_and_quotes_nobody(webhook):
    asked("Pizza?")
    (request,) = webhook.requests
    signature = dict(part.split("=") for part in request.headers["X-Counterfoil-Signature"].split(","))
    signed = signature["t"].encode() + b"." + request.body
    assert signature["v1"] == hmac.new(b"signing-secret", signed, "sha256").hexdigest()
    assert request.json["reason"] == "no_evidence"
    assert b"Pizza" not in request.body


def test_a_reply_stops_the_overdue_alert_and_a_claim_alone_does_not(webhook, agent, wait):
    answered, claimed = asked("Pizza?"), asked("Pasta?")
    answer(agent, answered, "No.")
    act(agent, claimed, "claim")
    wait(hours=1)
    overdue = [each.json for each in webhook.requests if each.json["event"] == "handoff.overdue"]
    assert [(each["conversation"], each["owner"]) for each in overdue] == [(str(claimed.pk), "agent")]


def test_a_handoff_outside_business_hours_is_not_overdue_before_staff_are_back(webhook, settings, wait):
    settings.COUNTERFOIL_BUSINESS_HOURS = "Mon-Fri 09:00-18:00"
    wait(SATURDAY)
    asked("Pizza?")
    wait(SATURDAY, hours=45, minutes=29)
    assert webhook.events() == ["handoff.opened"]
    wait(minutes=2)
    assert webhook.events() == ["handoff.opened", "handoff.overdue"]


def test_a_failing_webhook_shows_in_the_inbox_and_is_tried_again_under_one_id(webhook, agent, wait):
    webhook.status = 503
    asked("Pizza?")
    assert "Webhook could not be sent: HTTP 503" in words(agent.get("/admin/"))
    webhook.status = 200
    wait(minutes=1)
    first, second = (request.json["id"] for request in webhook.requests)
    assert first == second
    assert "could not be sent" not in words(agent.get("/admin/"))


def test_only_what_staff_wrote_or_approved_is_emailed_to_the_visitor(mailbox, approver):
    asked(GROUP_SIZE, contact_email="answered@example.net")
    act(approver, asked("Pizza?"), "reply", text="No address was left.")
    conversation = asked(REFUND, "billing", contact_email="visitor@example.net")
    act(approver, conversation, "note", text="Private.")
    act(approver, conversation, "approve")
    act(approver, conversation, "reply", text="Anything else?", finish="")
    drain()

    approved, written = mailbox
    assert approved["To"] == written["To"] == "visitor@example.net"
    assert approved.get_content().startswith("AI answer, approved by staff")
    assert "https://docs.example.com/refunds" in approved.get_content()
    assert written.get_content().startswith("Staff reply:\n\nAnything else?")


def test_an_email_that_may_have_gone_is_not_sent_again(mailbox, agent, wait):
    mailbox.faults["DATA"] = HANG_UP
    conversation = asked("Pizza?", contact_email="visitor@example.net")
    act(agent, conversation, "reply", text="No.")
    wait(seconds=1)
    wait(hours=1)
    assert len(mailbox) == 1
    assert "Not emailed" in words(agent.get(page_of(conversation)))


def test_without_a_mail_server_staff_are_told_why_nothing_was_sent(pages, settings, agent):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    asked("Pizza?")
    assert "COUNTERFOIL_EMAIL_URL is not set" in words(agent.get("/admin/"))


def half_answered(agent):
    return asked(f"{GROUP_SIZE} Which pizza topping is best?")


def written_again(agent):
    conversation = asked("Pizza?")
    answer(agent, conversation, "No.")
    ask(conversation, "And pasta?")
    return conversation


def left_by_a_hand_back(agent):
    conversation = asked("Pizza?")
    act(agent, conversation, "hand_back")
    return conversation


WAITS = [(half_answered, "left_open"), (written_again, "wrote_again"), (left_by_a_hand_back, "left_open")]


@pytest.mark.parametrize(("begin", "reason"), WAITS)
def test_whoever_is_in_the_inbox_raises_both_alerts_once(webhook, agent, wait, begin, reason):
    conversation = begin(agent)
    webhook.requests.clear()
    wait(seconds=5)
    act(agent, conversation, "claim") if reason == "left_open" else ask(conversation, "Or risotto?")
    wait(minutes=29)
    assert [(each.json["event"], each.json["reason"]) for each in webhook.requests] == [
        ("handoff.opened", reason)
    ]
    wait(minutes=2)
    assert "Overdue" in dict(inbox(agent))[page_of(conversation)]
    wait(days=3)
    assert webhook.events() == ["handoff.opened", "handoff.overdue"]


@pytest.mark.parametrize(("begin", "reason"), WAITS)
def test_no_overdue_alert_follows_a_wait_that_has_ended(webhook, agent, wait, begin, reason):
    conversation = begin(agent)
    wait(seconds=5)
    act(agent, conversation, "dismiss")
    wait(hours=1)
    assert "handoff.overdue" not in webhook.events()


@pytest.mark.parametrize(("begin", "reason"), WAITS)
def test_whoever_waits_out_of_hours_is_told_when_staff_are_back(pages, agent, settings, wait, begin, reason):
    settings.COUNTERFOIL_BUSINESS_HOURS = "Mon-Fri 09:00-18:00"
    wait(SATURDAY)
    agent.force_login(agent.user)
    conversation = begin(agent)
    conversation.refresh_from_db()
    assert "A person will reply here from Jan. 6, 2031, 9 a.m." in last(conversation).text
    assert transcript(conversation)["status"]["staff_back_at"]


def test_the_out_of_hours_notice_is_not_repeated_at_every_message(pages, settings, wait):
    settings.COUNTERFOIL_BUSINESS_HOURS = "Mon-Fri 09:00-18:00"
    wait(SATURDAY, days=-1)
    from_friday = asked("Pizza?")
    wait(SATURDAY)
    for conversation in (from_friday, asked("Pizza?")):
        ask(conversation, "Pasta?")
        ask(conversation, "Risotto?")
        assert sum("Our staff are away" in each.text for each in conversation.messages.all()) == 1


def test_asking_for_a_person_alerts_again_while_an_older_question_waits(webhook, agent, wait):
    conversation = half_answered(agent)
    wait(minutes=1)
    ask(conversation, "I want to talk to a human")
    wait(hours=1)
    assert webhook.events() == ["handoff.opened", "handoff.opened", "handoff.overdue"]
    assert len({each.json["id"] for each in webhook.requests}) == 3


def test_an_alert_names_the_asker_without_their_markup_secrets_or_address(webhook, mailbox, settings):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    name = "Aoi\n<!channel> password: hunter22x"
    asked("Pizza?", asker_name=name, asker_id="aoi@example.net", contact_email="aoi@example.net")
    for told in (webhook.requests[0].json["text"], mailbox[0]["Subject"], mailbox[0].get_content()):
        assert "Aoi" in told
        assert not any(kept in told for kept in ("<!channel>", "hunter22x", "example.net", "Pizza"))


def test_an_alert_that_has_not_gone_is_dropped_with_its_erased_asker(webhook, wait):
    webhook.status = 503
    conversation = asked("Pizza?", asker_name="Aoi")
    run("erase", "--author", conversation.pk)
    wait(hours=1)
    assert len(webhook.requests) == 1


def test_the_reply_email_has_the_masked_question_and_a_way_back(mailbox, agent, settings):
    settings.COUNTERFOIL_PUBLIC_URL = "https://support.example.com"
    conversation = asked("Pizza? My password: hunter22x", contact_email="visitor@example.net")
    act(agent, conversation, "reply", text="One moment.")
    drain()
    answer(agent, conversation, "No.")
    drain()
    assert ["> Pizza? My " in each.get_content() for each in mailbox] == [True, True]
    assert "hunter22x" not in mailbox[0].get_content()
    assert mailbox[0].get_content().endswith("https://support.example.com\n")


@pytest.mark.parametrize(
    ("site", "is_linked"), [("https://shop.example.com", True), ("https://x.example", False)]
)
def test_the_reply_email_leads_back_to_a_site_that_staff_allowed(mailbox, agent, settings, site, is_linked):
    settings.COUNTERFOIL_WIDGET_ORIGINS = ["shop.example.com"]
    visitor = Visitor(Origin=site)
    visitor.ask("Pizza?")
    visitor.call("put", "contact/", {"email": "visitor@example.net"})
    act(agent, Conversation.objects.get(), "reply", text="No.")
    drain()
    assert (site in mailbox[0].get_content()) == is_linked


@pytest.mark.parametrize("step", ["RCPT", "DATA"])
@pytest.mark.parametrize(("refusal", "copies"), [("451 Try later", 1), ("421 Closing", 1), ("550 No", 0)])
def test_mail_is_tried_again_only_after_a_passing_refusal(mailbox, agent, wait, step, refusal, copies):
    mailbox.faults[step] = refusal
    act(agent, asked("Pizza?", contact_email="visitor@example.net"), "reply", text="No.")
    for _ in range(3):
        wait(minutes=5)
    assert len(mailbox) == copies
    assert len(inbox(agent, "failed")) == 1 - copies


def test_the_inbox_names_an_address_that_an_alert_did_not_reach(mailbox, settings, agent, wait):
    settings.COUNTERFOIL_ALERT_EMAILS = ["nobody@example.com", "team@example.com"]
    asked("Pizza?")
    wait(minutes=5)
    assert [each.rcpt_tos for each in mailbox.envelopes] == [["team@example.com"]]
    assert "could not be sent: nobody@example.com (SMTP 550)" in agent.get("/admin/", follow=True).text


@pytest.fixture
def held_reply(webhook, qiita):
    Account.objects.update(mode="review")
    return Attempt.objects.get(pk=reply(qiita.add_item()["url"])["id"])


def test_a_held_public_reply_alerts_once_when_overdue(webhook, mailbox, settings, qiita, wait):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    Account.objects.update(mode="review")
    held = Attempt.objects.get(pk=reply(qiita.add_item()["url"])["id"])
    wait(minutes=29)
    assert webhook.events() == []

    wait(minutes=2)
    wait(days=3)

    [request], [mail] = webhook.requests, mailbox
    assert (request.json["event"], request.json["reason"]) == ("draft.overdue", "review_required")
    assert request.json["url"].endswith(page_of(held))
    assert (request.json["conversation"], request.json["owner"]) == (None, None)
    assert mail["Subject"] == f"[Counterfoil] Overdue: Delivery {held.pk} (qiita)"
    assert page_of(held) in mail.get_content()
    assert held.text not in request.body.decode() + mail.get_content()


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_no_alert_follows_a_decision_on_a_public_reply(webhook, held_reply, wait, decision):
    at_the_desk.decide(held_reply, decision, why="Off the subject.")
    wait(hours=1)
    assert webhook.events() == []


@pytest.mark.parametrize(("minutes", "earlier"), [(20, 0), (31, 1)])
def test_a_public_reply_that_is_held_again_waits_anew(webhook, held_reply, wait, minutes, earlier):
    wait(minutes=minutes)
    at_the_desk.decide(held_reply, "prepare_again")
    drain()
    wait(minutes=29)
    assert len(webhook.requests) == earlier
    wait(minutes=2)
    assert len(webhook.requests) == earlier + 1


def test_the_alert_for_a_public_reply_is_tried_again_when_its_email_may_have_gone(
    mailbox, settings, qiita, wait
):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    Account.objects.update(mode="review")
    reply(qiita.add_item()["url"])
    mailbox.faults["DATA"] = HANG_UP
    wait(minutes=31)
    wait(minutes=1)
    assert len(mailbox) == 2


def test_a_reply_in_the_channel_is_followed_by_one_alert_at_most(webhook, chatwoot, wait):
    chatwoot.ask("Which pizza topping is best?")
    for _ in range(3):
        chatwoot.tell(chatwoot.staff_writes("Basil is best."))
        wait(hours=1)
    assert webhook.events() == ["handoff.opened", "handoff.overdue"]
