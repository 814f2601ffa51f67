"""What a decision offers when no answer is sure."""

from datetime import timedelta

import pytest
from django.utils import timezone

from delivery.models import Account
from provenance.models import Capture
from receipts.models import ModerationRule, Purpose, Receipt
from tests.delivery.accounts import change_account
from tests.delivery.at_the_desk import withdraw
from tests.delivery.public.conftest import x  # noqa: F401
from tests.delivery.public.replying import reply, x_link
from tests.delivery.web.api.visitor import Visitor
from tests.importing import import_page
from tests.receipts.asking import codes, decision
from tests.support import erase_source, run, trust
from tests.tables import tables_holding

URL = "https://docs.example.com/backups"
QUESTION = "How long are backups kept?"
KEPT = "Backups are kept for 30 days."
PAGE = f"# Backups\n\n## Retention period\n\n{KEPT}\n\n## Formats\n\nArchives come as ZIP files."
OFFER = {
    "title": "Backups",
    "url": f"{URL}#retention-period",
    "heading": "Backups > Retention period",
    "excerpt": KEPT,
}


@pytest.fixture(autouse=True)
def page(trusted):
    Purpose.objects.update(min_relevance=1)
    return import_page(url=URL, title="Backups", text=PAGE)


@pytest.fixture
def shown_now(page):
    """Gives what an earlier handoff in the chat now shows as its first related page."""
    change_account(Account.web(), when_unsure="handoff")
    visitor = Visitor()
    assert visitor.ask(QUESTION)["related"][0] == OFFER
    return lambda: visitor.messages()[-1]["related"][:1]


def test_an_unsure_decision_offers_the_section_and_stores_none_of_it():
    result = decision(QUESTION)

    assert (result["kind"], codes(result), result["related"][0]) == ("handoff", ["no_evidence"], OFFER)
    assert not [name for name in tables_holding("Retention period") if name.startswith("receipts_")]
    assert f"1. Backups › Retention period {OFFER['url']}\n     {KEPT}" in run(
        "ask", QUESTION, "--purpose", "product_spec"
    )


def age_the_page():
    Purpose.objects.update(max_age_days=1)
    Capture.objects.update(last_seen_at=timezone.now() - timedelta(days=2))


@pytest.mark.parametrize(
    "hold",
    [
        lambda: Purpose.objects.update(needs_review=True),
        lambda: ModerationRule.objects.create(name="Terms", type="terms", pattern="30 days"),
        lambda: import_page(url=f"{URL}-old", title="Backups", text="Backups are kept for 60 days."),
        lambda: (trust("docs.example.com", "community"), Purpose.objects.update(community_use="basis")),
        age_the_page,
    ],
)
def test_words_that_could_not_go_out_unreviewed_are_not_shown(hold):
    hold()

    assert OFFER | {"excerpt": ""} in decision(QUESTION)["related"]


def test_a_title_that_moderation_would_hold_is_not_offered():
    ModerationRule.objects.create(name="Terms", type="terms", pattern="retention period")

    assert "Retention" not in str(decision(QUESTION)["related"])


@pytest.mark.parametrize(
    "remove",
    [withdraw, erase_source, lambda _: trust(URL[8:], "internal")],
)
def test_a_page_that_is_gone_is_gone_from_old_receipts(page, shown_now, remove):
    remove(page)

    assert shown_now() == []


def test_a_section_outlives_an_edit_elsewhere_but_not_its_own(shown_now):
    import_page(url=URL, title="Backups", text=PAGE.replace("# Backups", "# Backups\n\nThey run nightly."))
    assert shown_now() == [OFFER]
    import_page(url=URL, title="Backups", text=PAGE.replace("30 days", "3 days"))
    assert shown_now() == [OFFER | {"url": URL, "heading": "", "excerpt": ""}]


def test_a_public_reply_suggests_nothing(x):  # noqa: F811
    post = x_link(x.add_post(f"@example_bot {QUESTION}"))

    assert reply(post, "--purpose=product_spec", account="x", text=None)["reason"] == "no_evidence"
    assert Receipt.objects.get().suggestions == []
