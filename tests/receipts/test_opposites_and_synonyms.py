"""Without a language model, a reverse action is told apart, and another word for the same thing is not."""

import pytest

from tests.importing import import_page
from tests.receipts.asking import codes, decision

pytestmark = pytest.mark.usefixtures("trusted")


@pytest.fixture(params=["words", pytest.param("meaning", marks=pytest.mark.slow)])
def publish(request):
    embed = request.getfixturevalue("meaning") if request.param == "meaning" else lambda: None

    def publish(title, *texts):
        for number, text in enumerate(texts):
            import_page(url=f"https://docs.example.com/{number}", title=title, text=text)
        embed()

    return publish


@pytest.mark.parametrize(
    ("title", "text", "question", "reverse"),
    [
        (
            "Remove a member from a team",
            "To remove a member from a team, open Team, select the member and press Remove.",
            "How do I remove a member from a team?",
            "How do I add a member to a team?",
        ),
        (
            "Log out of the desktop app",
            "To log out of the desktop app, press your avatar and choose Log out.",
            "How do I log out of the desktop app?",
            "How do I log in to the desktop app?",
        ),
        (
            "ワークスペースを削除する",
            "ワークスペースを削除するには、「設定」で「削除」を押します。",
            "ワークスペースを削除するには？",
            "ワークスペースを作成するには？",
        ),
    ],
    ids=["add", "log in", "create in Japanese"],
)
def test_a_page_answers_its_own_action_and_not_the_reverse(publish, title, text, question, reverse):
    publish(title, text)

    assert text in decision(question)["text"]
    assert decision(reverse)["kind"] != "answer"


@pytest.mark.parametrize(
    ("title", "texts", "question"),
    [
        (
            "Pro plan",
            ["The price of the Pro plan is $10 a month.", "The fee for the Pro plan is $15 a month."],
            "What is the price of the Pro plan?",
        ),
        (
            "Backups",
            ["We keep backups for 30 days.", "We store backups for 90 days."],
            "How long do you keep backups?",
        ),
    ],
    ids=["price and fee", "keep and store"],
)
def test_two_amounts_conflict_though_the_pages_use_different_words(publish, title, texts, question):
    publish(title, *texts)

    assert codes(decision(question)) == ["evidence_conflict"]


def test_a_page_about_erasing_answers_a_question_about_deleting(publish):
    text = "To erase your account, open Settings and press Erase."
    publish("Erase your account", text)

    assert text in decision("How do I delete my account?")["text"]
