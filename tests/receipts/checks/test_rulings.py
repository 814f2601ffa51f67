from dataclasses import replace

import pytest

from provenance.ingest import store_text
from provenance.models import Source
from receipts.models import ConflictRecord
from receipts.policy.rulings import overruled_ids, rule_on
from tests.delivery.factories import StaffFactory
from tests.receipts.asking import codes, decision
from tests.receipts.sample_evidence import excerpt

pytestmark = pytest.mark.usefixtures("trusted")

QUESTION = "How long are backups kept?"
RIGHT = {"url": "https://docs.example.com/new", "title": "Backups", "text": "Backups are kept for 30 days."}
WRONG = {"url": "https://docs.example.com/old", "title": "Backups", "text": "Backups are kept for 60 days."}


def rule_for(value):
    conflict = ConflictRecord.objects.earliest("id")
    rule_on(conflict, "first" if conflict.first_claim["value"] == value else "second", by=StaffFactory())
    return conflict


@pytest.fixture
def loser():
    store_text(**RIGHT)
    store_text(**WRONG)
    assert codes(decision(QUESTION)) == ["evidence_conflict"]
    conflict = rule_for("30 days")
    return next(side.value for side in (conflict.first, conflict.second) if side.url == WRONG["url"])


@pytest.mark.parametrize(
    ("text", "is_overruled"),
    [
        (WRONG["text"], True),
        (f"Restore from the console. {WRONG['text']} Ask us for more.", True),
        ("We keep each backup for sixty days.", True),
        ("Restore from the console.", False),
    ],
)
def test_a_ruling_holds_without_the_upheld_page(loser, text, is_overruled, django_assert_num_queries):
    with django_assert_num_queries(2):
        assert bool(overruled_ids([replace(loser, excerpt=text)])) == is_overruled


def test_the_same_figure_for_something_else_is_not_overruled(loser):
    other = replace(loser, title="Billing", heading="", excerpt="Invoices are due in 60 days.")
    assert overruled_ids([other]) == set()


def test_the_latest_ruling_counts(loser):
    rule_for("60 days")
    assert overruled_ids([loser]) == set()
    rule_for("30 days")
    assert overruled_ids([loser]) == {loser.id}
    rule_on(ConflictRecord.objects.get(), "both", by=StaffFactory())
    assert overruled_ids([loser]) == set()


def test_a_ruling_lapses_when_the_upheld_page_changes(loser):
    store_text(**RIGHT | {"text": WRONG["text"]})
    assert overruled_ids([loser]) == set()


def test_a_ruling_on_supplied_candidates_holds_for_the_loser_alone():
    pages = [{"id": page["url"][-3:], "url": page["url"], "excerpt": page["text"]} for page in (RIGHT, WRONG)]
    decision(QUESTION, candidates=[page | {"title": "Backups"} for page in pages])
    rule_for("30 days")
    assert not Source.objects.exists()
    assert overruled_ids([excerpt(WRONG["text"], "old"), excerpt(WRONG["text"], "other")]) == {"old"}


@pytest.mark.parametrize("question", ["Are backups kept for 60 days?", "Tell me about backups", "backups"])
def test_an_overruled_figure_is_not_quoted_for_a_nearby_question(loser, question):
    assert "60" not in decision(question)["text"]
    assert "30 days" in decision(QUESTION)["text"]
