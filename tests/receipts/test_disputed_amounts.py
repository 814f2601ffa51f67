"""An amount that pages disagree on, in the answer to a question about something else."""

import pytest

from provenance.kinds import Kind
from receipts.drafters.quoting import QuotingDrafter
from receipts.models import ConflictRecord, Purpose
from tests.fakes.llm import data_in
from tests.importing import import_page
from tests.receipts.asking import checked, codes, decision
from tests.receipts.ruling import rule_on
from tests.support import trust

QUESTION = "How do I restore from the recovery panel?"
STEPS = "To restore, open the recovery panel and choose Restore."
OURS, THEIRS = (f"Deleted files stay in the trash for {days} days." for days in (30, 60))
TRASH = {"url": "https://docs.example.com/trash", "title": "Recovery", "text": f"{OURS} {STEPS}"}
GUIDE = {"url": "https://docs.example.com/guide", "title": "Retention", "text": THEIRS}


@pytest.fixture(autouse=True)
def page(trusted):
    import_page(**TRASH)


@pytest.mark.parametrize(("ruling", "goes_out"), [("first", True), ("both", True), ("second", False)])
def test_it_stops_the_quotation_until_staff_rule(ruling, goes_out):
    import_page(**GUIDE)
    stopped = decision(QUESTION)
    assert codes(stopped) == ["evidence_conflict"]
    assert [each["url"] for each in stopped["receipt"]["evidence"]] == [TRASH["url"], GUIDE["url"]]

    rule_on(ConflictRecord.objects.get(), ruling)
    assert (OURS in decision(QUESTION)["text"]) == goes_out


@pytest.mark.parametrize(
    "other",
    [
        {"text": "Deleted files stay in the trash for thirty days."},
        {"text": "Invoices stay in the archive for 60 days."},
        {"url": "https://blog.example.net/guide"},
        {"url": "https://wiki.example.com/guide"},
    ],
)
def test_only_another_amount_for_the_same_thing_on_a_visible_official_page_counts(other):
    trust("wiki.example.com", Kind.INTERNAL)
    import_page(**GUIDE | other)
    assert OURS in decision(QUESTION)["text"]


def test_pages_of_a_series_each_have_their_own_amount():
    import_page(**TRASH | {"title": "Storage in Otter"})
    import_page(**GUIDE | {"title": "Storage in Heron"})
    assert OURS in decision(QUESTION)["text"]


def test_a_suggestion_does_not_show_it():
    import_page(**GUIDE)
    Purpose.objects.update(min_relevance=1)
    offer = decision(QUESTION)["related"][0]
    assert (offer["url"], offer["excerpt"]) == (TRASH["url"], "")


def test_a_model_is_not_shown_it(model):
    import_page(**GUIDE)
    decision(QUESTION)
    assert [each["excerpt"].strip() for each in data_in(model.calls("draft")[0])["evidence"]] == [STEPS]


@pytest.mark.parametrize(("draft", "blockers"), [(STEPS, []), (f"{OURS} {STEPS}", ["evidence_conflict"])])
def test_a_supplied_draft_is_stopped_only_if_it_says_it(draft, blockers):
    candidates = [
        {"id": name, "url": page["url"], "excerpt": page["text"]}
        for name, page in (("a", TRASH), ("b", GUIDE))
    ]
    assert codes(checked(f"{draft} [a]", ["a"], candidates, question=QUESTION)) == blockers


class CountedQuotes(QuotingDrafter):
    briefs = []

    def draft(self, brief):
        self.briefs.append(brief)
        return super().draft(brief)


def test_a_quotation_that_leaves_it_out_is_drafted_once_and_sent(settings, monkeypatch):
    settings.COUNTERFOIL_DRAFTER = f"{__name__}.CountedQuotes"
    monkeypatch.setattr(CountedQuotes, "briefs", [])
    import_page(**TRASH | {"text": f"{OURS}\n\n{STEPS}"})
    import_page(**GUIDE)

    assert decision(QUESTION)["text"] == f"{STEPS} [E1]"
    (brief,) = CountedQuotes.briefs
    assert OURS in brief.evidence[0].excerpt
