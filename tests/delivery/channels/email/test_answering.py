import json
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest
from django.core import serializers
from django.core.management import CommandError, call_command
from django.utils import timezone

from delivery.channels.testing.contract import staff_message
from delivery.channels.testing.faults import Fault
from delivery.channels.testing.server import FakeServer, Response
from delivery.models import Account, Attempt, Conversation, Message
from provenance.models import Capture
from provenance.runtime.jobs import CHORES, drain
from receipts.models import Receipt
from tests.delivery import at_the_desk
from tests.delivery.accounts import add_account, change_account
from tests.delivery.chatting import GROUP_SIZE, REFUND, erase_message
from tests.delivery.desk.staff import Form, asked, page_of, select, words
from tests.fakes.mail import AOI, FORM, FROM_THE_FORM, SUPPORT, bounce, letter
from tests.fakes.smtp import Postmaster
from tests.importing import import_page
from tests.processes import Dovecot
from tests.support import run

pytestmark = pytest.mark.slow

EVE = "eve@example.net"
INTRODUCTION = "お世話になっております。アクメの佐藤です。"
SIGNATURE = "株式会社アクメ 情報システム部\n佐藤 葵"
BY_FORM = {"sender": "no-reply@example.com", "headers": FROM_THE_FORM | {"Reply-To": AOI}}
ATTACHMENT = "The AI does not read attached files."
BOUNCED = "Our mail came back undelivered."
INDIRECT_MAIL = "It came from a list or a program, so nothing is sent automatically."
NO_CHOICE = "The asker has not replied to our request for consent or a subject."
SENDER_CAP = "This address has had its automatic mails for the day."
DECLINED = "AI processing was declined, so no AI has read the question."
UNCLEAR_CHOICE = "The reply was not clearly one of the choices."
UNCONFIRMED = "The author or the text could not be confirmed."


@pytest.fixture
def account(service, pages):
    return add_account("mail", "email", "--mode=auto", "--purpose=product_spec", **service.options | FORM)


def poll(queues=("fetch", "draft", "check", "send")):
    Account.objects.update(due_at=timezone.now())
    drain(queues)


def write(service, text, **details):
    mail = service.write(text, **details)
    poll()
    return mail


def text_of(mail):
    return mail.get_body("plain").get_content()


def reasons_to_wait():
    """What the inbox says of each conversation that waits."""
    rows = select(at_the_desk.desk().get("/admin/"), "//a[@data-row][contains(@href, '/conversation/')]")
    return [row.find_class("what")[0][1].text_content().split(" · ")[-1] for row in rows]


def test_the_asker_is_asked_once_and_answered_in_their_thread(service, account):
    question = write(service, f"{GROUP_SIZE}\n\n-- \nAoi Sato")
    assert "May an AI" in text_of(service.posts[0])
    assert not Receipt.objects.exists()
    write(service, "Hi,\n\nyes\n\nThanks,\nAoi", answering=service.posts[0])
    answer = service.posts[1]
    assert ("200" in text_of(answer), answer["In-Reply-To"]) == (True, question["Message-ID"])
    write(
        service,
        "What is the most members that a group can hold?",
        answering=answer,
        headers={"References": ""},
    )
    poll()
    assert ("200" in text_of(service.posts[2]), len(service.posts), Conversation.objects.count()) == (
        True,
        3,
        1,
    )
    assert Message.objects.first().text == f"Groups\n{GROUP_SIZE}"
    for each in Attempt.objects.all():
        assert each.state == "verified"
        assert "Accepted by the mail server." in words(at_the_desk.desk().get(page_of(each)))
    assert (service.count("INBOX", "UNSEEN"), at_the_desk.state_of(account)) == (3, ("Working", ""))


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (f"Yes please\n\n{SIGNATURE}", []),
        (f"ご担当者様\n\nお世話になっております。\n\nはい、よろしくお願いいたします。\n\n{SIGNATURE}", []),
        (f"AI許可でお願いします。\n\nよろしくお願いいたします。\n\n{SIGNATURE}", []),
        (f"Dear support team,\nAI許可 → AIを許可\n{SIGNATURE}", []),
        (f"{INTRODUCTION}\nはい", []),
        (f"Hi,\nallow AI\n\n{REFUND}", [REFUND]),
    ],
)
def test_consent_is_heard_on_the_first_line_and_what_is_new_is_kept(service, account, reply, kept):
    write(service, f"{INTRODUCTION}\n{GROUP_SIZE}\n\n{SIGNATURE}")
    write(service, reply, answering=service.posts[0])
    assert Conversation.objects.get().ai_consent
    assert [each.text for each in Message.objects.filter(kind="user")][1:] == kept


@pytest.mark.parametrize(
    "reply", ["Yes, but who reads it?", "Yes\nbut not with my data", "Did I pay twice?\nyes", "Hello", "👍"]
)
def test_an_unclear_reply_goes_to_a_person_and_nobody_is_asked_twice(service, account, model, reply):
    write(service, GROUP_SIZE)
    write(service, reply, answering=service.posts[0])
    write(service, "Anyone there?", answering=service.posts[1])
    assert ["May an AI" in text_of(mail) for mail in service.posts] == [True, False]
    assert (reasons_to_wait(), Receipt.objects.count(), model.requests) == ([UNCLEAR_CHOICE], 0, [])
    assert Message.objects.filter(kind="user")[1].text == reply


def test_a_second_mail_before_our_request_is_no_reply_to_it(service, account):
    write(service, "We are on the Pro plan.", answering=service.write(GROUP_SIZE))
    assert (len(service.posts), reasons_to_wait()) == (1, [])


def test_thanks_above_an_unmarked_signature_call_nobody(service, account):
    write(service, f"{GROUP_SIZE}\n\nよろしくお願いいたします。\n\n{SIGNATURE}", **BY_FORM)
    write(service, f"ありがとうございました。\n\n{SIGNATURE}", answering=service.posts[0])
    assert (reasons_to_wait(), Receipt.objects.count()) == ([], 1)


def test_a_japanese_salutation_is_no_call_for_a_person(service, account):
    import_page(url="https://docs.example.com/ja", title="上限", text="グループの上限は200人です。")
    write(service, "ご担当者様\n\nグループの上限は何人ですか？", subject="", **BY_FORM)
    assert "200人" in text_of(service.posts[0])


def test_a_new_account_waits_for_approval_and_leaves_old_mail_alone(service, pages):
    service.write("An old question?", sender=EVE, at=timezone.now() - timedelta(minutes=5))
    add_account("mail", "email", "--purpose=product_spec", **service.options | FORM)
    write(service, GROUP_SIZE, **BY_FORM)
    assert not any("200" in text_of(mail) for mail in service.posts)
    draft = Attempt.objects.get(state="held")
    at_the_desk.approve(draft)
    drain()
    assert ("200" in text_of(service.posts[-1]), {mail["To"] for mail in service.posts}) == (True, {AOI})


def test_a_mailbox_never_gets_internal_sources(service, db):
    with pytest.raises(CommandError, match="internal"):
        add_account("mail", "email", "--audience=internal", **service.options)


def test_japanese_html_is_asked_about_in_japanese(service, account):
    head = f"From: {AOI}\nContent-Type: text/html; charset=ISO-2022-JP\n\n"
    service.put(f"{head}<p>グループの上限は何人ですか？</p>".encode("iso2022_jp"))
    poll()
    assert Message.objects.first().text == "グループの上限は何人ですか？"
    assert "AI許可" in text_of(service.posts[0])


def test_an_automatic_reply_and_our_own_alert_are_no_questions(service, account, settings):
    service.write(GROUP_SIZE, headers={"Auto-Submitted": "auto-replied"})
    service.write(GROUP_SIZE, sender="MAILER-DAEMON@example.org")
    with Postmaster() as own_server:
        settings.COUNTERFOIL_EMAIL_URL = own_server.url
        settings.COUNTERFOIL_ALERT_EMAILS = [SUPPORT]
        asked("Which pizza topping is best?")
        CHORES["raise_alerts"]()
        drain()
    [alert] = own_server
    service.put(alert)
    poll()
    assert (service.posts, account.conversations.count()) == ([], 0)


@pytest.mark.parametrize(
    "headers",
    [
        {"List-Id": "<help.example.com>", "Reply-To": "help@example.com"},
        {
            "List-Id": "<help.example.com>",
            "From": "help@example.com",
            "To": "help@example.com",
            "Reply-To": AOI,
        },
        {"From": "no-reply@example.com", "Reply-To": AOI},
        {"From": SUPPORT.upper(), "Reply-To": AOI},
    ],
)
def test_what_a_list_or_a_form_relays_is_answered_only_by_a_person(service, account, headers):
    write(service, GROUP_SIZE, headers=headers)
    assert (reasons_to_wait(), Receipt.objects.count()) == ([INDIRECT_MAIL], 0)
    at_the_desk.reply(Conversation.objects.get(), "Up to 200.")
    drain()
    at_the_desk.do(Conversation.objects.get(), "hand_back")
    drain()
    assert [(mail["To"], "Up to 200." in text_of(mail)) for mail in service.posts] == [(AOI, True)]


@pytest.mark.parametrize("sender", ["", SUPPORT, "a!b@example.org"])
def test_a_mail_with_no_address_to_reply_to_is_still_seen(service, account, sender):
    write(service, GROUP_SIZE, headers={"From": sender})
    assert (service.posts, len(reasons_to_wait())) == ([], 1)


@pytest.mark.parametrize(("sender", "tickets"), [(AOI, 1), ("desk@example.com", 0), (SUPPORT, 0)])
def test_a_help_desk_gets_relayed_mail_but_not_its_own(service, account, settings, sender, tickets):
    with Postmaster() as help_desk:
        settings.COUNTERFOIL_EMAIL_URL = help_desk.url
        change_account(account, handoff_email="desk@example.com")
        write(service, GROUP_SIZE, sender=sender, headers={"Auto-Submitted": "auto-generated"})
        Attempt.objects.filter(state="reserved").update(due_at=timezone.now())
        drain()
    assert (len(help_desk), len(reasons_to_wait()), service.posts) == (tickets, 1 - tickets, [])


def test_a_program_that_hides_what_it_is_meets_the_cap(service, account):
    change_account(account, replies_per_sender="2")
    for _ in range(3):
        write(service, GROUP_SIZE)
    write(service, GROUP_SIZE, **BY_FORM)
    assert (len(service.posts), reasons_to_wait()) == (2, [SENDER_CAP] * 2)


def test_an_attachment_goes_to_a_person(service, account):
    mail = letter(GROUP_SIZE)
    mail.add_attachment(b"%PDF", "application", "pdf", filename="invoice.pdf")
    service.put(mail)
    poll()
    [notice] = service.posts
    assert ("attached files" in text_of(notice), reasons_to_wait()) == (True, [ATTACHMENT])


@pytest.mark.parametrize(
    ("details", "is_answered"),
    [
        (BY_FORM, True),
        ({"to": f"support+{FORM['form_secret']}@example.com"}, True),
        ({"headers": {"X-Counterfoil-Form": "a guess", "Reply-To": EVE}}, False),
    ],
)
def test_the_form_s_consent_covers_only_its_own_mail(service, account, details, is_answered):
    write(service, GROUP_SIZE, **details)
    [mail] = service.posts
    assert (mail["To"], "200" in text_of(mail)) == (AOI, is_answered)


@pytest.mark.parametrize(
    "refusal", ["No AI, please.", "I don't want an AI to read this.", "AIは使わないでください。"]
)
def test_no_ai_wins_over_the_form_now_and_later(service, account, refusal):
    write(service, f"{GROUP_SIZE} {refusal}", **BY_FORM)
    assert reasons_to_wait() == [DECLINED]
    write(service, GROUP_SIZE, **BY_FORM)
    assert not Receipt.objects.exclude(question="").exists()


def test_whoever_mentions_ai_in_the_form_is_asked(service, account):
    write(service, f"{GROUP_SIZE} Keep your AI away from this.", **BY_FORM)
    assert ("May an AI" in text_of(service.posts[0]), Receipt.objects.count()) == (True, 0)


def test_a_refusal_that_is_not_yet_read_stops_the_answer(service, account):
    question = service.write(GROUP_SIZE, **BY_FORM)
    poll(["check", "draft"])
    service.write("no AI", answering=question)
    drain()
    assert not any("200" in text_of(mail) for mail in service.posts)
    assert reasons_to_wait() == [DECLINED]


def test_nobody_joins_the_thread_of_another(service, account):
    question = write(service, GROUP_SIZE)
    prompt = service.posts[0]
    write(service, "yes", sender=EVE, answering=prompt, headers={"Message-ID": question["Message-ID"]})
    write(service, "yes", answering=prompt, headers={"Authentication-Results": "mx.example.com; dmarc=fail"})
    write(service, "Hello?", subject="Hi", answering=prompt, **BY_FORM)
    theirs = Conversation.objects.earliest("created_at")
    assert (theirs.ai_consent, theirs.messages.filter(kind="user").count()) == (None, 1)
    assert reasons_to_wait() == [UNCONFIRMED]
    assert not any(GROUP_SIZE in text_of(mail) or "200" in text_of(mail) for mail in service.posts)


def test_a_staff_reply_in_the_sent_folder_silences_the_ai(service, account):
    question = service.write(GROUP_SIZE, **BY_FORM)
    poll(["check", "draft"])
    reply = service.write("Let me look.", sender=SUPPORT, to=AOI, answering=question, folder="Sent")
    drain()
    write(service, "And on the Pro plan?", answering=reply, headers={"References": ""})
    conversation = Conversation.objects.get()
    assert (service.posts, conversation.state) == ([], Conversation.State.STAFF)
    assert conversation.messages.get(kind="staff").text == "Let me look."


def test_a_forward_and_a_forged_staff_reply_silence_nothing(service, account):
    question = service.write(GROUP_SIZE, **BY_FORM)
    service.write("Have a look.", sender=SUPPORT, to="ren@example.com", answering=question, folder="Sent")
    write(service, "It is 5.", sender=SUPPORT, to=AOI, answering=question)
    assert ("200" in text_of(service.posts[0]), reasons_to_wait()) == (True, [INDIRECT_MAIL])


def test_a_connection_lost_after_the_final_dot_is_never_sent_again(service, account):
    service.fail_next(Fault.STORED_THEN_RESET)
    write(service, GROUP_SIZE, **BY_FORM)
    Attempt.objects.update(due_at=timezone.now())
    poll()
    call_command("reconcile")
    assert (Attempt.objects.get().state, service.post_calls) == ("unknown", 1)


def test_a_bounce_returns_the_question_to_the_inbox(service, account):
    write(service, GROUP_SIZE, **BY_FORM)
    service.put(bounce(service.posts[0], "delayed"))
    poll()
    assert reasons_to_wait() == []
    for _ in range(2):
        service.put(bounce(service.posts[0]))
        poll()
    assert (reasons_to_wait(), len(service.posts)) == ([BOUNCED], 1)
    assert Message.objects.get(kind="user").is_open


def test_a_staff_reply_that_bounces_waits_again(service, account):
    write(service, f"{GROUP_SIZE} No AI.")
    at_the_desk.reply(Conversation.objects.get(), "Up to 200.")
    drain()
    assert reasons_to_wait() == []
    service.put(bounce(service.posts[-1]))
    poll()
    assert reasons_to_wait() == [BOUNCED]


def test_a_help_desk_replies_to_the_sender_and_staff_s_reply_goes_once(
    service, account, settings, mailoutbox
):
    with Postmaster() as help_desk:
        settings.COUNTERFOIL_EMAIL_URL = help_desk.url
        change_account(account, handoff_email="desk@example.com")
        question = write(service, f"{GROUP_SIZE} No AI.")
        write(service, EVE, answering=question)
        Attempt.objects.filter(state="reserved").update(due_at=timezone.now())
        drain()
        at_the_desk.reply(Conversation.objects.get(), "Up to 200.")
        drain()
    assert [(mail["To"], mail["Reply-To"]) for mail in help_desk] == [("desk@example.com", AOI)]
    assert ("Up to 200." in text_of(service.posts[-1]), mailoutbox) == (True, [])


@pytest.mark.parametrize(("check", "notices"), [("pass", 2), ("fail", 0)])
def test_a_ticket_is_announced_once_and_not_to_a_forged_sender(service, account, settings, check, notices):
    with Postmaster() as help_desk:
        settings.COUNTERFOIL_EMAIL_URL = help_desk.url
        change_account(account, handoff_email="desk@example.com")
        write(service, f"{GROUP_SIZE} No AI.", headers={"Authentication-Results": f"mx; dmarc={check}"})
        Attempt.objects.filter(state="reserved").update(due_at=timezone.now())
        drain()
    assert (len(help_desk), len(service.posts), reasons_to_wait()) == (1, notices, [])


def test_whoever_ignores_the_request_for_consent_gets_a_person(service, account):
    write(service, GROUP_SIZE)
    CHORES["stop_waiting_for_choices"]()
    assert reasons_to_wait() == []
    Message.objects.update(created_at=timezone.now() - timedelta(days=2))
    CHORES["stop_waiting_for_choices"]()
    drain()
    assert (reasons_to_wait(), len(service.posts)) == ([NO_CHOICE], 1)


def test_a_backlog_is_read_in_parts_and_reading_it_again_changes_nothing(service, account, monkeypatch):
    monkeypatch.setattr("delivery.channels.email.channel.MAILS_AT_ONCE", 2)
    for number in range(5):
        service.write(GROUP_SIZE, sender=f"asker{number}@example.org")
    for _ in range(2):
        poll()
        Account.objects.update(cursor={})
    assert len(service.posts) == Conversation.objects.count() == 5


def test_erasing_a_person_leaves_neither_address_nor_subject(service, account):
    write(service, GROUP_SIZE, subject="Sato household")
    write(service, "yes", subject="Sato household", answering=service.posts[0])
    run("erase", "--author", AOI)
    drain()
    rows = [*Conversation.objects.all(), *Attempt.objects.all(), *Capture.objects.all()]
    stored = json.dumps(serializers.serialize("python", rows), default=str)
    assert (AOI in stored, "Sato" in stored) == (False, False)


def test_erasing_a_mail_takes_its_subject_out_of_later_replies(service, account):
    write(service, GROUP_SIZE, subject="Sato household")
    erase_message(Message.objects.get(kind="user"))
    at_the_desk.reply(Conversation.objects.get(), "It is erased.")
    drain()
    assert "Sato" not in f"{service.posts[-1]['Subject']} {list(Attempt.objects.values())}"


def test_a_password_may_hold_any_character(service, account, monkeypatch):
    change_account(account, password="£5…合言葉")
    monkeypatch.setattr(Dovecot, "PASSWORD", "£5…合言葉")  # which only the SMTP server reads anew
    channel = account.open_channel()
    assert channel.send(channel.compose(staff_message({"asker": AOI}))).is_verified


class RotatingTokens(FakeServer):
    def respond(self, request):
        used = dict(parse_qsl(request.body.decode()))["refresh_token"]
        return Response({"access_token": Dovecot.TOKEN, "expires_in": 0, "refresh_token": f"after-{used}"})


@pytest.mark.parametrize(("given", "kept"), [("first", "after-first"), ("env:REFRESH", "env:REFRESH")])
def test_a_replaced_refresh_token_is_stored(service, account, monkeypatch, given, kept):
    monkeypatch.setenv("REFRESH", "first")
    oauth = {"password": "", "oauth_url": "https://login.example.com/token", "refresh_token": given}
    with RotatingTokens() as tokens:
        change_account(account, "--base-url", tokens.url, **oauth)
        poll()
        poll()
    account.refresh_from_db()
    assert (account.option("refresh_token"), "after-" in str(account.options)) == (kept, False)


def test_the_desk_asks_for_the_password_again_when_a_server_changes(account):
    form = Form(at_the_desk.desk(), account, "save")
    with Postmaster() as another_server:
        refused = form.send(option_smtp_url=another_server.url)
    assert (refused.status_code, "option_password" in refused.context["form"].errors) == (400, True)
    assert form.send().status_code == 200
