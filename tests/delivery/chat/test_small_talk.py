"""Messages that ask nothing."""

import pytest

from delivery.chat import handoff
from delivery.models import Account, Handoff
from receipts.models import Receipt
from tests.delivery.chatting import GROUP_SIZE, ask, kinds, last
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


@pytest.mark.parametrize("text", ["ok", "no", "👍", "わかりました"])
def test_an_acknowledgement_does_not_bring_the_answer_again(chat, text):
    ask(chat, GROUP_SIZE)
    ask(chat, text)
    assert kinds(chat) == ["user", "ai", "user"]
    assert not last(chat).is_open


@pytest.mark.parametrize("consent", [True, None])
@pytest.mark.parametrize("text", ["talk to a human", "担当者と話したい"])
def test_a_request_for_a_person_is_handed_off_for_that_reason_and_only_once(chat, text, consent):
    ask(chat, text, ai_consent=consent)
    assert Handoff.objects.get().reason == "person_requested"

    ask(chat, "Anyone there?", ai_consent=consent)
    handoff.withdraw(chat)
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


def test_staffs_greeting_answers_hello(chat):
    Account.objects.update(greeting="Welcome to Acme.")
    ask(chat, "Hello!")
    assert last(chat).text == "Welcome to Acme."
