import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from delivery.channels.testing.server import Response
from delivery.models import Account, Attempt, Conversation
from provenance.runtime.jobs import drain
from receipts.models import Receipt
from tests.delivery import at_the_desk
from tests.delivery.at_the_desk import withdraw
from tests.delivery.chat.inbound.conftest import slack  # noqa: F401
from tests.delivery.chatting import (
    GROUP_SIZE,
    REFUND,
    ask,
    ask_for_person,
    call,
    kinds,
    last,
    send,
    withdraw_handoff,
)
from tests.delivery.desk.staff import Form, signed_in
from tests.delivery.factories import ConversationFactory
from tests.fakes.llm import chosen, data_in, drafted
from tests.importing import import_page


@pytest.fixture
def chat(pages):
    return ConversationFactory()


@pytest.fixture
def while_drafting(transactional_db, model):
    """Runs `act` while the model is stalled on a question."""

    def work():
        try:
            drain()
        finally:
            connection.close()

    def run(act):
        model.running.clear()
        worker = threading.Thread(target=work)
        worker.start()
        assert model.asked.wait(30)
        act()
        model.running.set()
        worker.join(30)

    return run


def test_an_answer_goes_through_the_ledger_and_not_in_the_request(chat):
    send(chat, GROUP_SIZE)
    assert kinds(chat) == ["user"]
    drain()
    answer = last(chat)
    assert answer.text == "A group holds up to 200 members. [E1]"
    assert list(dict.fromkeys(step.to_state for step in answer.attempt.history.all())) == [
        "preparing",
        "reserved",
        "unknown",
        "verified",
    ]


def test_a_repeated_message_is_one_question(chat):
    for _ in range(3):
        send(chat, GROUP_SIZE, **{"Idempotency-Key": "m-1"})
        drain()
    assert kinds(chat) == ["user", "ai"]


@pytest.mark.parametrize(("text", "cause"), [(" ", "empty"), ("a" * 4001, "4000"), ("a\0b", "Null")])
def test_a_bad_question_names_its_fault_and_stores_nothing(chat, text, cause):
    refusal = call(chat, "post", "messages/", {"text": text, "purpose": "product_spec", "ai_consent": True})
    assert cause in refusal.json()["detail"]
    assert kinds(chat) == []


def test_a_stop_gives_exactly_one_notice_with_reason_and_next_step(chat):
    ask(chat, "When do webhook retries arrive?", "billing")
    ask(chat, "Anyone?", "billing")
    assert kinds(chat) == ["user", "system", "user"]
    notice = chat.messages.all()[1].text
    assert "official source" in notice
    assert "A person will reply here" in notice


def test_a_greeting_does_not_call_a_person(chat):
    ask(chat, "Hello!")
    ask(chat, GROUP_SIZE)
    assert kinds(chat) == ["user", "system", "user", "ai"]


def test_a_staff_reply_during_drafting_silences_the_ai(while_drafting, chat):
    send(chat, GROUP_SIZE)
    while_drafting(lambda: at_the_desk.reply(chat, "Let me look."))
    ask(chat, GROUP_SIZE)
    assert kinds(chat) == ["user", "staff", "user"]


def test_fragments_of_a_question_get_one_answer_that_uses_both(while_drafting, chat, model):
    import_page(url="https://docs.example.com/limits", title="上限", text="Proプランの上限は500人です。")
    model.choose = chosen("P1")
    send(chat, "上限は？")
    while_drafting(lambda: send(chat, "Proプランです"))
    assert kinds(chat) == ["user", "user", "ai"]
    assert data_in(model.requests[-1])["question"] == "上限は？ Proプランです"
    assert Attempt.objects.get(state="cancelled").reason == "superseded"


def test_a_recalled_question_cancels_its_answer_and_leaves_the_context(while_drafting, slack, model):  # noqa: F811
    question = slack.queue(GROUP_SIZE)
    while_drafting(lambda: slack.accept(slack.recall(question)))
    assert slack.kinds == []
    slack.ask("Can administrators export the message history?")
    assert data_in(model.requests[-1])["conversation"] == []


def test_a_source_withdrawn_during_drafting_holds_the_answer(while_drafting, chat, pages):
    send(chat, GROUP_SIZE)
    while_drafting(lambda: withdraw(pages["https://docs.example.com/limits"]))
    assert kinds(chat) == ["user", "system"]
    assert Attempt.objects.get(state="held").reason == "evidence_changed"


def test_a_worker_that_outlives_its_lease_adds_no_second_answer(while_drafting, chat, settings):
    def another_worker_takes_over():
        settings.COUNTERFOIL_DRAFTER = "receipts.drafters.quoting.QuotingDrafter"
        Conversation.objects.update(due_at=timezone.now() - timedelta(seconds=1))
        drain()

    send(chat, GROUP_SIZE)
    while_drafting(another_worker_takes_over)
    assert kinds(chat) == ["user", "ai"]


def test_after_a_hand_back_an_old_request_for_a_person_is_over(chat):
    ask_for_person(chat)
    at_the_desk.reply(chat, "Here I am.")
    at_the_desk.do(chat, "hand_back")
    ask(chat, GROUP_SIZE)
    assert last(chat).kind == "ai"


def test_the_asker_can_withdraw_until_a_person_has_taken_it(chat):
    ask(chat, REFUND, "billing")
    withdraw_handoff(chat)
    assert not Attempt.objects.filter(state="held").exists()
    ask(chat, GROUP_SIZE)
    assert last(chat).kind == "ai"

    ask_for_person(chat)
    at_the_desk.do(chat, "claim")
    assert call(chat, "delete", "handoff/").status_code == 409


def test_a_failing_model_gives_a_plain_notice_and_staff_get_the_error(chat, model):
    model.reply = Response({"error": {"message": "insufficient_quota"}}, 429)
    question = ask(chat, GROUP_SIZE)
    assert kinds(chat) == ["user", "system"]
    assert "quota" not in last(chat).text
    assert "insufficient_quota" in Receipt.objects.get(questions=question).blocker_list[0].staff_note


def test_without_consent_the_text_reaches_no_model_then_or_later(chat, model):
    ask(chat, "My project is called Nightjar.", ai_consent=False)
    assert Receipt.objects.get().stop_reason == "consent_declined"
    ask(chat, "Anyone there?")
    at_the_desk.reply(chat, "Noted: Nightjar.")
    at_the_desk.do(chat, "hand_back")
    ask(chat, GROUP_SIZE)
    assert last(chat).kind == "ai"
    assert "Nightjar" not in model.everything_seen


def test_yes_is_read_against_what_we_asked(chat, model):
    model.reply = drafted("A group holds up to 200 members. [E1] Do you mean a group?")
    ask(chat, GROUP_SIZE)
    ask(chat, "yes")
    assert kinds(chat) == ["user", "ai", "user", "ai"]
    assert "Do you mean a group?" in data_in(model.requests[-1])["conversation"][-1]["text"]


def test_an_off_topic_follow_up_does_not_ride_on_the_question_before(chat):
    ask(chat, GROUP_SIZE)
    ask(chat, "And pizza?")
    assert last(chat).kind == "system"


def test_another_conversation_never_informs_this_one(chat, model):
    ask(ConversationFactory(), f"{GROUP_SIZE} Nightjar")
    ask(chat, GROUP_SIZE)
    assert "Nightjar" not in model.requests[-1].body.decode()


def test_a_billing_draft_is_unseen_until_its_exact_text_is_approved(chat):
    ask(chat, REFUND, "billing")
    assert kinds(chat) == ["user", "system"]
    screen, second_screen = (Form(signed_in("Approver"), chat, "approve") for _ in range(2))
    assert screen.send(text_hash="of another text").status_code == 409
    assert screen.send().status_code == 200
    assert second_screen.send().status_code == 409
    assert kinds(chat) == ["user", "system", "ai"]


def test_an_edited_draft_goes_out_as_a_staff_reply(chat):
    ask(chat, REFUND, "billing")
    draft = Attempt.objects.get(state="held")
    at_the_desk.decide(draft, "edit", text="Yes, within 30 days.")
    assert (last(chat).kind, last(chat).text) == ("staff", "Yes, within 30 days.")


def test_two_people_who_reply_at_once_send_one_reply(chat):
    ask_for_person(chat)
    screen, second_screen = (Form(signed_in("Agent"), chat, "reply") for _ in range(2))
    assert screen.send(text="First.").status_code == 200
    assert second_screen.send(text="Second.").status_code == 409
    assert kinds(chat) == ["system", "staff"]


@pytest.mark.parametrize("strictness", [{"mode": "review"}, {"is_stopped": True}])
def test_an_account_can_be_stricter_than_the_purpose(chat, strictness):
    Account.objects.update(**strictness)
    ask(chat, GROUP_SIZE)
    assert kinds(chat) == ["user", "system"]
    assert Attempt.objects.get(kind="ai").state == "held"


@pytest.mark.parametrize(
    ("now", "opening"),
    [("2027-01-08T10:00", None), ("2027-01-08T18:00", "2027-01-10T22:00"), ("2027-01-11T01:00", None)],
)
def test_business_hours(settings, monkeypatch, chat, now, opening):
    settings.COUNTERFOIL_BUSINESS_HOURS = "Mon-Fri 09:00-18:00, Sunday 22-2"

    def moment(text):
        return text and datetime.fromisoformat(text).replace(tzinfo=UTC)

    monkeypatch.setattr(timezone, "now", lambda: moment(now))
    back_at = call(chat, "post", "handoff/").json()["staff_back_at"]
    assert moment(back_at) == moment(opening)


def test_a_second_fragment_cannot_loosen_the_first_ones_purpose(chat):
    send(chat, REFUND, "billing")
    ask(chat, "Thanks", "implementation_experience")
    assert Attempt.objects.get(kind="ai").reason == "review_required"


def test_claiming_an_unanswered_question_leaves_the_asker_marked_as_waiting(chat):
    send(chat, GROUP_SIZE)
    at_the_desk.do(chat, "claim")
    assert chat.handoffs.get().waiting_since
