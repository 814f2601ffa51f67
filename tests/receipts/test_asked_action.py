"""Without a language model, a page is not sent for the reverse of its action, or for another thing."""

import pytest

from receipts.models import Faq
from tests.delivery.at_the_desk import add_synonyms
from tests.importing import import_page
from tests.receipts.asking import decision
from tests.support import run

pytestmark = pytest.mark.usefixtures("trusted")


@pytest.fixture(params=["words", pytest.param("meaning", marks=pytest.mark.slow)])
def publish(request):
    embed = request.getfixturevalue("meaning") if request.param == "meaning" else lambda: None

    def publish(title, text, name="page"):
        import_page(url=f"https://docs.example.com/{name}", title=title, text=text)
        embed()

    return publish


@pytest.mark.parametrize(
    ("title", "text", "question", "reverse"),
    [
        (
            "Approving an expense report",
            "To approve an expense report, open it and press Approve.",
            "How do I approve an expense report?",
            "How do I reject an expense report?",
        ),
        (
            "Restore a shared notebook",
            "A deleted notebook stays in the bin. To restore a shared notebook, press Restore there.",
            "restore shared notebook",
            "I want to delete a shared notebook",
        ),
        (
            "Turn the spelling checker off",
            "To turn the spelling checker off, clear its box under Editor.",
            "turn off spelling checker",
            "how do i turn the spelling checker on",
        ),
        (
            "Volume snapshot encryption",
            "Press Encrypt to encrypt a volume snapshot.",
            "Can I encrypt a volume snapshot?",
            "Can I decrypt a volume snapshot?",
        ),
        (
            "チャンネルのミュートを解除する",
            "チャンネルのミュートを解除するには、ベルを押します。",
            "チャンネルのミュートを解除したい",
            "チャンネルをミュートしたい",
        ),
        (
            "サイドバーの表示",
            "サイドバーを表示するには、左上のボタンを押します。",
            "サイドバーを表示するには？",
            "サイドバーを非表示にするには？",
        ),
        (
            "管理画面にログインする",
            "管理画面にログインするには、パスワードを入力します。",
            "管理画面 ログイン",
            "管理画面 ログアウト",
        ),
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
        (
            "Subscribe to the status page",
            "To subscribe to the status page, press Subscribe there.",
            "trying to subscribe to the status page",
            "trying to unsubscribe from the status page",
        ),
    ],
    ids=[
        *("verb", "mentioned as done", "particle", "noun heading", "解除", "prefix", "keywords"),
        *("add", "log in", "作成", "second verb"),
    ],
)
def test_any_action_is_told_from_its_reverse(publish, title, text, question, reverse):
    publish(title, text)

    assert text in decision(question)["text"]
    assert decision(reverse)["kind"] != "answer"


@pytest.mark.parametrize("question", ["Do you offer dark mode?", "Can I use dark mode?", "dark mode"])
def test_a_question_that_asks_for_no_action_is_answered(publish, question):
    text = "Dark mode is available in every app, under Appearance."
    publish("Dark mode", text)

    assert text in decision(question)["text"]


def test_the_first_word_of_a_question_in_another_language_is_no_verb():
    text = "Um Rechnungen zu exportieren, öffnen Sie die Abrechnung und wählen Sie Exportieren."
    import_page(url="https://docs.example.com/page", title="Rechnungen exportieren", text=text)

    assert text in decision("Wie kann ich Rechnungen exportieren?")["text"]


def test_a_product_s_name_is_no_verb(publish):
    text = "End-to-end encryption protects your files, with keys that stay on your device."
    publish("About", "Otterfile stores files.", "about")
    publish("End-to-end encryption", text)

    assert text in decision("Otterfile end-to-end encryption")["text"]


@pytest.mark.parametrize(
    "question",
    [
        "ダークモードを有効化したい",
        "ダークモードを使いたい",
        "ダークモードを有効にする方法を説明してください",
    ],
)
def test_a_japanese_question_in_another_form_is_answered(publish, question):
    text = "ダークモードを有効にするには、「外観」で「ダーク」を選びます。"
    publish("ダークモードを有効にする", text)

    assert text in decision(question)["text"]
    assert decision(question.replace("有効", "無効").replace("使い", "やめ"))["kind"] != "answer"


def test_a_page_that_says_whether_it_can_be_done_is_sent(publish):
    text = "The recovery key cannot be changed."
    publish("Recovery key", text)

    assert text in decision("Can I change the recovery key?")["text"]


@pytest.mark.parametrize(("ours", "theirs"), [("archive", "shelve"), ("erase", "delete")])
def test_another_word_for_the_action_is_offered_until_staff_call_it_a_synonym(publish, ours, theirs):
    text = f"To {ours} a finished project, open it and press {ours.title()}."
    publish(f"{ours.title()} a finished project", text)
    question = f"How do I {theirs} a finished project?"

    offered = decision(question)
    assert offered["kind"] != "answer"
    assert text in offered["related"][0]["excerpt"]

    add_synonyms(f"{ours}, {theirs}")
    assert text in decision(question)["text"]


def test_an_faq_on_the_reverse_does_not_keep_the_right_page_back(publish, tmp_path):
    table = tmp_path / "faqs.csv"
    table.write_text("Question,Answer\nHow do I pin a message in a private channel?,Press the pin.\n")
    run("faq", "import", table)
    text = "To unpin a message in a private channel, press the cross beside it."
    publish("Unpin a message in a private channel", text)

    assert Faq.objects.exists()
    assert text in decision("How do I unpin a message in a private channel?")["text"]


@pytest.mark.parametrize(
    ("title", "text", "question", "other"),
    [
        (
            "Duplicate a project",
            "To duplicate a project with all its tasks, open its menu and press Duplicate.",
            "How do I duplicate a project?",
            "How do I duplicate a task?",
        ),
        (
            "Resetting the desktop client",
            "To reset the desktop client, hold Shift while it starts.",
            "reset desktop client",
            "how do i reset the mobile client",
        ),
        (
            "見積書の承認",
            "見積書を承認するには、一覧で「承認」を押します。",
            "見積書を承認したい",
            "発注書を承認したい",
        ),
    ],
    ids=["mentioned in passing", "another qualifier", "Japanese"],
)
def test_the_same_action_on_another_thing_is_not_sent(publish, title, text, question, other):
    publish(title, text)

    assert text in decision(question)["text"]
    assert decision(other)["kind"] != "answer"
