import pytest

from tests.receipts.asking import on_pages

pytestmark = pytest.mark.usefixtures("trusted")


def sentences(text):
    """As the receipt lists them, for a draft that repeats its page."""
    return [each["sentence"] for each in on_pages(text, text)["receipt"]["sentences"]]


@pytest.mark.parametrize(
    "expected",
    [
        ["Use v2.1, e.g. with Node.js.", "It costs $1.50!", "Why?"],
        ["See ticket No. 5 first.", "No.", "Ask Dr. Sato."],
        ["Call `stop(). now` twice.", "Then wait."],
        ["「完了しました。」と表示されます。", "閉じてください！"],
    ],
)
def test_a_sentence_ends_only_at_a_real_full_stop(expected):
    assert sentences(" ".join(expected)) == expected


def test_code_blocks_and_table_rows_stay_whole():
    parts = ["Run it:", "```\na. b.\nc.\n```", "| One. Two. | 3 |", "1. Done."]

    assert sentences("\n".join(parts)) == parts
