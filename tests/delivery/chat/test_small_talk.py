"""Messages that ask nothing."""

import pytest

from delivery.models import Account, Handoff
from provenance.runtime.jobs import drain
from receipts.models import Receipt
from tests.delivery import at_the_desk
from tests.delivery.chatting import GROUP_SIZE, ask, ask_for_person, kinds, last, send, withdraw_handoff
from tests.delivery.factories import ConversationFactory


@pytest.fixture
def chat(pages):
    return ConversationFactory()


@pytest.mark.parametrize("consent", [True, None])
@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("hi there", "Ask a question"),
        ("Hello, I have a question", "Ask a question"),
        ("Thanks, that helped!", "You are welcome"),
        ("Cheers, all sorted", "You are welcome"),
        ("are you a bot?", "automated assistant"),
        ("bye", "Goodbye"),
        ("すみません、質問があります", "質問"),
    ],
)
def test_small_talk_gets_a_short_reply_and_needs_no_consent(chat, text, reply, consent):
    ask(chat, text, ai_consent=consent)
    assert kinds(chat) == ["user", "system"]
    assert reply in last(chat).text
    assert not Handoff.objects.exists()
    assert not Receipt.objects.exists()


@pytest.mark.parametrize("text", ["ok", "nevermind", "no thanks", "👍", "わかりました"])
def test_an_acknowledgement_gets_a_short_reply_and_an_ok_to_that_gets_none(chat, text):
    ask(chat, GROUP_SIZE)
    ask(chat, text)
    assert last(chat).attempt.extras["notice"] == "courtesy"

    ask(chat, "ok")
    assert kinds(chat) == ["user", "ai", "user", "system", "user"]
    assert not last(chat).is_open


def test_whatever_is_typed_in_place_of_a_choice_is_asked_for_it_again(chat):
    for text in (GROUP_SIZE, "what does that mean?", "nevermind", "hmm", "???"):
        ask(chat, text, ai_consent=None)
        assert (last(chat).kind, last(chat).attempt.extras["notice"]) == ("system", "choices")


@pytest.mark.parametrize("consent", [True, None])
@pytest.mark.parametrize("text", ["talk to a human", "担当者と話したい"])
def test_a_request_for_a_person_is_handed_off_for_that_reason_and_only_once(chat, text, consent):
    ask(chat, text, ai_consent=consent)
    assert Handoff.objects.get().reason == "person_requested"

    ask(chat, "Anyone there?", ai_consent=consent)
    withdraw_handoff(chat)
    ask(chat, GROUP_SIZE)
    assert kinds(chat) == ["user", "system", "user", "system", "user", "ai"]


def test_an_answer_that_did_not_help_brings_an_offer_of_a_person_which_yes_takes_up(chat):
    ask(chat, GROUP_SIZE)
    ask(chat, "that didn't help")
    assert last(chat).attempt.extras["offers_person"]
    assert chat.messages.get(kind="ai").helpful is False
    assert not Handoff.objects.exists()

    ask(chat, "yes please")
    assert Handoff.objects.get().reason == "person_requested"


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("I don't see it", "not solved"),
        ("thanks, but it is still not there for me", "not solved"),
        ("???", "misunderstood"),
        ("no", "misunderstood"),
        ("This is ridiculous!!", "frustrating"),
        ("見当たりません", "申し訳"),
    ],
)
def test_trouble_gets_an_offer_of_a_person_which_no_declines(chat, text, reply):
    ask(chat, GROUP_SIZE)
    trouble = ask(chat, text)
    trouble.refresh_from_db()
    assert (reply in last(chat).text, trouble.status) == (True, "answered")
    assert last(chat).attempt.extras["offers_person"]

    ask(chat, "no")
    assert last(chat).attempt.extras["notice"] == "courtesy"
    assert not Handoff.objects.exists()


@pytest.mark.parametrize(
    ("text", "consent"), [("???", True), ("it is still not there for me", True), ("mine is blank", None)]
)
def test_trouble_just_before_a_hand_back_stays_in_the_inbox(chat, text, consent):
    ask_for_person(chat)
    trouble = ask(chat, text, ai_consent=consent)
    at_the_desk.do(chat, "hand_back")
    drain()
    trouble.refresh_from_db()
    assert (trouble.status, trouble.ai_consent) == ("left", consent)


def test_a_request_for_a_person_hands_its_question_to_staff(chat):
    request = ask(chat, "I want to talk to a human about how many members a group can hold")
    assert (Handoff.objects.get().reason, kinds(chat)) == ("person_requested", ["user", "system"])
    at_the_desk.do(chat, "hand_back")
    request.refresh_from_db()
    assert request.status == "left"


@pytest.mark.parametrize("text", ["please fetch me one of your humans", "I don't see it", "thanks heaps"])
def test_before_consent_anything_but_a_known_phrase_is_asked_for_it(chat, text, model):
    ask(chat, text, ai_consent=None)
    assert last(chat).attempt.extras["notice"] == "choices"
    assert not model.requests


@pytest.mark.parametrize(("reply", "consent"), [("yes please", True), ("ok", True), ("no thanks", False)])
def test_a_typed_reply_settles_consent_on_the_web(chat, reply, consent):
    ask(chat, GROUP_SIZE, ai_consent=None)
    ask(chat, reply, ai_consent=None)
    assert chat.messages.first().ai_consent is consent
    assert (last(chat).kind == "ai", Handoff.objects.exists()) == (consent, not consent)


def test_no_second_yes_or_no_question_is_asked_while_consent_is(chat):
    send(chat, GROUP_SIZE, ai_consent=None)
    ask(chat, "are you a bot?", ai_consent=None)
    assert last(chat).text == "I am an automated assistant, and I answer from our sources."


def test_staffs_greeting_answers_hello(chat):
    Account.objects.update(greeting="Welcome to Acme.")
    ask(chat, "Hello!")
    assert last(chat).text == "Welcome to Acme."
