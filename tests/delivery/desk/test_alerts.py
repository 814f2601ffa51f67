import hmac
import smtplib
from datetime import UTC, datetime, timedelta

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from provenance.runtime.jobs import drain
from tests.delivery.chatting import GROUP_SIZE, REFUND
from tests.delivery.desk.staff import act, asked, page_of, words
from tests.fakes.server import FakeServer, Response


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
def mailbox(settings, pages, mailoutbox):
    settings.COUNTERFOIL_EMAIL_URL = "smtp://127.0.0.1"  # never dialled: tests use Django's in-memory backend
    return mailoutbox


@pytest.fixture
def wait(monkeypatch):
    def advance(start=None, **duration):
        later = (start or timezone.now()) + timedelta(**duration)
        monkeypatch.setattr(timezone, "now", lambda: later)
        drain()

    return advance


def test_a_handoff_that_nobody_takes_alerts_once_and_once_more_when_overdue(webhook, mailbox, settings, wait):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    conversation = asked("Pizza?")
    wait(minutes=29)
    assert (webhook.events(), len(mailbox)) == (["handoff.opened"], 1)

    wait(minutes=2)
    wait(days=3)

    assert webhook.events() == ["handoff.opened", "handoff.overdue"]
    assert [mail.subject for mail in mailbox] == [
        "[Counterfoil] New handoff (web)",
        "[Counterfoil] Overdue handoff (web)",
    ]
    assert page_of(conversation) in mailbox[0].body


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
    act(agent, answered, "reply", text="No.")
    act(agent, claimed, "claim")
    wait(hours=1)
    overdue = [each.json for each in webhook.requests if each.json["event"] == "handoff.overdue"]
    assert [(each["conversation"], each["owner"]) for each in overdue] == [(str(claimed.pk), "agent")]


def test_a_handoff_outside_business_hours_is_not_overdue_before_staff_are_back(webhook, settings, wait):
    settings.COUNTERFOIL_BUSINESS_HOURS = "Mon-Fri 09:00-18:00"
    saturday = datetime(2031, 1, 4, 12, tzinfo=UTC)
    wait(saturday)
    asked("Pizza?")
    wait(saturday, hours=45, minutes=29)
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
    assert approved.to == written.to == ["visitor@example.net"]
    assert approved.body.startswith("AI answer, approved by staff")
    assert "https://docs.example.com/refunds" in approved.body
    assert written.body.startswith("Staff reply:\n\nAnything else?")


def test_an_email_that_may_have_gone_is_not_sent_again(mailbox, agent, monkeypatch, wait):
    def accept_then_drop(backend, messages):
        mailbox.extend(messages)
        raise smtplib.SMTPServerDisconnected

    monkeypatch.setattr(EmailBackend, "send_messages", accept_then_drop)
    conversation = asked("Pizza?", contact_email="visitor@example.net")
    act(agent, conversation, "reply", text="No.")
    wait(seconds=1)
    wait(hours=1)
    assert len(mailbox) == 1
    assert "Not emailed" in words(agent.get(page_of(conversation)))


def test_without_a_mail_server_staff_are_told_why_nothing_was_sent(pages, settings, agent, mailoutbox):
    settings.COUNTERFOIL_ALERT_EMAILS = ["team@example.com"]
    asked("Pizza?")
    assert not mailoutbox
    assert "COUNTERFOIL_EMAIL_URL is not set" in words(agent.get("/admin/"))
