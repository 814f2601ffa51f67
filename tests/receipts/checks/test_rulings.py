import pytest

from provenance.models import Source
from receipts.models import ConflictRecord
from tests.importing import import_page
from tests.receipts.asking import codes, decision
from tests.receipts.ruling import rule_on

pytestmark = pytest.mark.usefixtures("trusted")

QUESTION = "How long are backups kept?"
RIGHT = {"url": "https://docs.example.com/new", "title": "Backups", "text": "Backups are kept for 30 days."}
WRONG = {"url": "https://docs.example.com/old", "title": "Backups", "text": "Backups are kept for 60 days."}


def rule_for(value):
    conflict = ConflictRecord.objects.earliest("id")
    rule_on(conflict, "first" if conflict.first_claim["value"] == value else "second")


def is_overruled(text, url=WRONG["url"], title="Backups"):
    """Whether a receipt marks this text, when it is the only evidence."""
    candidate = {"id": "a", "url": url, "title": title, "excerpt": text}
    return decision(QUESTION, candidates=[candidate])["receipt"]["evidence"][0]["overruled"]


def overruled_pages():
    return [each["url"] for each in decision(QUESTION)["receipt"]["evidence"] if each["overruled"]]


@pytest.fixture
def loser():
    import_page(**RIGHT)
    import_page(**WRONG)
    assert codes(decision(QUESTION)) == ["evidence_conflict"]
    rule_for("30 days")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WRONG["text"], True),
        (f"Restore from the console. {WRONG['text']} Ask us for more.", True),
        ("We keep each backup for sixty days.", True),
        ("Restore from the console.", False),
    ],
)
def test_a_ruling_holds_without_the_upheld_page(loser, text, expected):
    assert is_overruled(text) == expected


def test_the_same_figure_for_something_else_is_not_overruled(loser):
    assert not is_overruled("Invoices are due in 60 days.", title="Billing")


def test_the_latest_ruling_counts(loser):
    rule_for("60 days")
    assert overruled_pages() == [RIGHT["url"]]
    rule_for("30 days")
    assert overruled_pages() == [WRONG["url"]]
    rule_on(ConflictRecord.objects.earliest("id"), "both")
    assert overruled_pages() == []


def test_a_ruling_lapses_when_the_upheld_page_changes(loser):
    import_page(**RIGHT | {"text": WRONG["text"]})
    assert not is_overruled(WRONG["text"])
    assert codes(decision(QUESTION)) == []


def test_a_ruling_on_supplied_candidates_holds_for_the_loser_alone():
    pages = [{"id": page["url"][-3:], "url": page["url"], "excerpt": page["text"]} for page in (RIGHT, WRONG)]
    decision(QUESTION, candidates=[page | {"title": "Backups"} for page in pages])
    rule_for("30 days")
    assert not Source.objects.exists()
    assert is_overruled(WRONG["text"])
    assert not is_overruled(WRONG["text"], "https://docs.example.com/other")


@pytest.mark.parametrize("question", ["Are backups kept for 60 days?", "Tell me about backups", "backups"])
def test_an_overruled_figure_is_not_quoted_for_a_nearby_question(loser, question):
    assert "60" not in decision(question)["text"]
    assert "30 days" in decision(QUESTION)["text"]
