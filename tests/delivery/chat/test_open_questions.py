"""What becomes of a question when visitor, staff and the AI cross."""

import pytest

from delivery.models import Account, Attempt
from provenance.runtime.jobs import drain
from receipts.models import Receipt
from tests.delivery import at_the_desk
from tests.delivery.accounts import change_account
from tests.delivery.chat.inbound.conftest import tencent  # noqa: F401
from tests.delivery.chatting import (
    GROUP_SIZE,
    REFUND,
    ask,
    erase_message,
    kinds,
    last,
    send,
    withdraw_handoff,
)
from tests.delivery.desk.staff import Form, act, inbox, signed_in
from tests.delivery.factories import ConversationFactory
from tests.delivery.web.api.visitor import EXPORTS, PIZZA, Visitor
from tests.fakes.llm import data_in
from tests.tables import tables_holding


@pytest.fixture
def chat(pages):
    return ConversationFactory()


@pytest.fixture
def approver(db):
    return signed_in("Approver")


def statuses(chat):
    return [message.status for message in chat.messages.filter(kind="user")]


def test_a_message_that_came_while_an_agent_typed_stays_in_the_inbox(chat, approver):
    question = ask(chat, PIZZA)
    typing = Form(approver, chat, "reply")
    ask(chat, EXPORTS)

    assert "still waiting" in typing.send(text="We sell no pizza.", closes=question.pk).text

    assert statuses(chat) == ["answered", "open"]
    [(_, row)] = inbox(approver)
    assert EXPORTS in row


@pytest.mark.parametrize("ending", ["approve", "hand_back", "withdraw"])
def test_a_second_question_goes_to_the_ai_however_the_handoff_ends(chat, approver, ending):
    ask(chat, REFUND, "billing")
    ask(chat, EXPORTS)
    if ending == "withdraw":
        withdraw_handoff(chat)
    else:
        act(approver, chat, ending, finish="")
    drain()

    assert "as CSV" in last(chat).text
    first = {"approve": "answered", "hand_back": "left", "withdraw": "withdrawn"}[ending]
    assert statuses(chat) == [first, "answered"]
    assert [REFUND in row for _, row in inbox(approver)] == [True] * (first == "left")


def test_a_question_left_with_staff_leaves_the_inbox_when_it_is_dismissed(chat, approver):
    ask(chat, PIZZA)
    act(approver, chat, "hand_back")
    drain()
    assert Receipt.objects.count() == 1  # the AI does not try it again

    act(approver, chat, "dismiss")

    assert (statuses(chat), inbox(approver)) == (["dismissed"], [])


def test_two_questions_in_two_messages_get_an_answer_each(chat):
    send(chat, GROUP_SIZE)
    ask(chat, EXPORTS)
    assert kinds(chat) == ["user", "user", "ai", "ai"]


def test_of_two_questions_in_one_message_the_unanswered_one_is_named_and_stays_open(chat, approver):
    question = ask(chat, f"{GROUP_SIZE} {PIZZA}")

    _, answer, notice = chat.messages.all()
    assert "200 members" in answer.text
    assert PIZZA in notice.text
    assert (statuses(chat), len(inbox(approver)), chat.lock().state) == (["left"], 1, "ai")
    erase_message(question)
    assert tables_holding("pizza") == []


def test_a_long_log_does_not_push_its_question_out(chat):
    send(chat, GROUP_SIZE)
    ask(chat, "worker-3 retrying\n" * 222)
    assert Receipt.objects.get().question.startswith(f"{GROUP_SIZE}\nworker-3")


def test_ask_the_ai_this_gives_it_one_message_and_never_speaks_over_staff(pages, model):
    visitor = Visitor()
    visitor.call("post", "handoff/")
    private, question = (
        visitor.call(
            "post",
            "messages/",
            {"text": text, "purpose": "security", "ai_consent": False, "ask_consent": True},
        ).json()
        for text in ("My project is Nightjar.", GROUP_SIZE)
    )
    agreed = {"purpose": "product_spec", "ai_consent": True}

    assert visitor.call("post", f"messages/{question['id']}/choices/", agreed).json()["drafting"]
    drain()

    assert data_in(model.requests[-1])["question"] == GROUP_SIZE
    assert "Nightjar" not in model.everything_seen
    assert [each["status"] for each in visitor.messages() if each["kind"] == "user"] == ["left", "answered"]
    at_the_desk.do(Attempt.objects.last().conversation, "claim")
    later = visitor.send(EXPORTS).json()
    for message in (private, later):
        assert visitor.call("post", f"messages/{message['id']}/choices/", agreed).status_code == 409


def test_a_handoff_lists_related_pages_on_the_web_and_as_plain_text(pages, tencent):  # noqa: F811
    Account.objects.create(name="web", channel="web", options={"when_unsure": "handoff"})
    notice = Visitor().ask(question := "Can a group have its own colour theme for members?")

    assert [each["url"] for each in notice["related"]] == ["https://docs.example.com/limits"]
    change_account(tencent.account, when_unsure="handoff")
    tencent.ask(question)
    assert "They are not an answer:\n- Limits https://docs.example.com/limits\n\n" in tencent.last_text


def test_notices_do_not_count_against_the_daily_cap(chat):
    Account.objects.update(daily_cap=1)
    for text in ("Hello!", "Hello?", GROUP_SIZE):
        ask(chat, text)
    assert last(chat).kind == "ai"


def test_staff_text_arrives_as_it_was_typed(chat):
    visitor, path = Visitor(), r"C:\Users\*name*\_tmp_ &amp; # 1"
    visitor.call("post", "handoff/")
    at_the_desk.reply(Attempt.objects.get().conversation, path)
    assert visitor.messages()[-1]["html"] == f"<p>{path.replace('&', '&amp;')}</p>"


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ("en", "Why can't I upload 資料.pdf?", "en"),
        ("en", "Upload of 請求書のテンプレート.xlsx fails every time", "en"),
        ("en", 'What does "ファイルが見つかりません" mean?', "en"),
        ("en", "料金", "ja"),
        ("en", "Error: connection refused by the server と表示されます", "ja"),
        ("en", "config.yamlはどこにありますか？", "ja"),
        ("ja", "Error: the connection was refused by the server", "ja"),
        ("ja", "Upload failed. Please try again later.", "ja"),
        ("ja", "OK", "ja"),
        ("ja", "How do I resume an upload?", "en"),
        ("ja", "can i talk to someone pls", "en"),
        ("ja", "Good morning! Whose storage does that use?", "en"),
        ("ja", "upload: direct I/O is not supported", "ja"),
    ],
)
def test_a_conversation_changes_language_only_when_the_asker_does(db, before, text, after):
    chat = ConversationFactory(language=before)
    send(chat, text)
    assert chat.language == after
