import pytest
from django.utils import timezone
from hypothesis import assume, given
from hypothesis import strategies as st

from provenance.kinds import Kind
from receipts.drafters import Brief
from receipts.drafters.quoting import QuotingDrafter
from receipts.models import EvidenceRecord
from receipts.values import Evidence
from tests.provenance.search.pages import add_page, relevant
from tests.receipts.asking import OFFICIAL, decision

LIMITS = (
    "Welcome to the manual.\n\nA group holds up to 200 members. Guests do not count.\n\nAvatars are square."
)
MAX_EXCERPT = 4_000
FILLER = "The sidebar can be folded away. " * 140


def evidence(excerpt, id="E1", kind=Kind.OFFICIAL, heading=""):
    return Evidence(id, kind, "Manual", "https://docs.example.com/", excerpt, timezone.now(), heading)


def excerpt_for(question, text):
    """What a receipt keeps of a candidate's text."""
    decision(question, candidates=[OFFICIAL | {"excerpt": text}])
    return EvidenceRecord.objects.latest("id").excerpt


def quote(question, *items, **options):
    items = tuple(evidence(item) if isinstance(item, str) else item for item in items)
    return QuotingDrafter().draft(Brief(question, items, **options))


@pytest.mark.parametrize(
    ("question", "excerpt", "expected"),
    [
        ("How large can a group be?", LIMITS, "A group holds up to 200 members. Guests do not count. [E1]"),
        (
            "How long can a video be?",
            "Avatars are square.\n\nA video can be 10 minutes.\n\nNote: not on Free.\n\nThemes are dark.",
            "A video can be 10 minutes.\n\nNote: not on Free. [E1]",
        ),
        (
            "Should I use offline mode?",
            "Do not turn on these:\n- Simple recovery\n- Offline mode",
            "Do not turn on these:\n- Simple recovery\n- Offline mode [E1]",
        ),
        (
            "How do I install it?",
            "Install it with:\n\n```sh\nmake setup\n```\n\nThen run these:",
            "Install it with:\n\n```sh\nmake setup\n```\n\n[E1]",
        ),
        (
            "How much storage does Pro have?",
            "| Plan | Storage |\n|---|---|\n| Free | 10 GB |\n| Pro | 100 GB |",
            "| Plan | Storage |\n|---|---|\n| Pro | 100 GB |\n\n[E1]",
        ),
        (
            "What is the default of max_age?",
            "Parameters:\n\n- `max_size` - Defaults to 10.\n- `max_age` - In seconds. Defaults to "
            "600.\n- `mode` - Any.",
            "Parameters:\n\n- `max_age` - In seconds. Defaults to 600. [E1]",
        ),
        (
            "Sync stopped: quota exceeded",
            "Sync stops with “quota exceeded”.\n\nSolution: empty the trash.\n\nSee also: Plans",
            "Solution: empty the trash. [E1]",
        ),
    ],
)
def test_it_quotes_what_answers_and_what_that_needs(question, excerpt, expected):
    assert quote(question, excerpt).text == expected


def test_a_heading_is_shown_when_the_text_does_not_say_what_it_is_about():
    tab = evidence("You get 10 GB.", heading="Storage > Free plan")

    assert quote("How much storage do I get?", tab).text == "**Free plan**\n\nYou get 10 GB. [E1]"


def test_official_evidence_leads_and_the_community_supplements():
    forum = evidence("Our group got slow at 150 members.", kind=Kind.COMMUNITY)
    docs = evidence("A group holds up to 200 members.", id="E2")

    draft = quote("How large can a group be?", forum, docs, official_first=True)

    assert draft.text == "A group holds up to 200 members. [E2]\n\nOur group got slow at 150 members. [E1]"
    assert draft.used_evidence_ids == ("E2", "E1")
    assert quote("How large can a group be?", forum, docs).used_evidence_ids == ("E1", "E2")


def test_a_short_channel_gets_the_sentence_that_answers_and_no_supplement():
    forum = evidence("Our group got slow at 150 members.", id="E2", kind=Kind.COMMUNITY)

    draft = quote("How large can a group be?", LIMITS, forum, max_characters=45)

    assert (draft.text, draft.used_evidence_ids) == ("A group holds up to 200 members. [E1]", ("E1",))


def test_steps_are_never_cut_to_fit():
    steps = "1. Open the key list.\n\n```sh\nkeys rotate\n```\n\n2. Retire the old one."

    assert quote("How do I rotate a key?", f"{steps}\n\n{FILLER}", max_characters=40).text == f"{steps} [E1]"


def test_an_faq_is_quoted_whole():
    draft = quote("How large can a group be?", evidence(LIMITS, kind=Kind.FAQ))

    assert draft.text.replace(" [E1]", "") == LIMITS


def test_evidence_that_shares_no_word_is_still_quoted():
    assert quote("Why?", "Avatars are square.").text == "Avatars are square. [E1]"


@pytest.mark.django_db
def test_an_excerpt_is_the_whole_sentences_around_the_answer():
    excerpt = excerpt_for("How large can a group be?", f"{FILLER}{LIMITS} {FILLER}")

    assert "A group holds up to 200 members." in excerpt
    assert len(excerpt) <= MAX_EXCERPT
    assert excerpt[0].isupper()
    assert excerpt.endswith(".")


@pytest.mark.django_db
def test_an_excerpt_finds_the_answer_in_text_without_sentences():
    assert "返金" in excerpt_for("返金", "あ" * 2100 + "返金" + "あ" * 2000)


@pytest.mark.django_db
@given(
    st.lists(st.sampled_from([LIMITS, FILLER, "\n", "```\n", "| a |\n", "- b:\n", "語" * 400]), min_size=1)
)
def test_an_excerpt_is_a_short_unbroken_piece_of_its_text(pieces):
    text = "".join(pieces)[:20_000]
    assume(text.strip())

    excerpt = excerpt_for("group size", text)

    assert excerpt in text
    assert len(excerpt) <= MAX_EXCERPT
    assert excerpt == text or len(text) > MAX_EXCERPT
    assert "[E1]" in quote("group size", excerpt).text


@pytest.mark.django_db
def test_an_excerpt_never_holds_half_a_fence():
    code = "```sh\n" + "echo waiting\n" * 400 + "deploy --region tokyo\n```"

    assert excerpt_for("How large can a group be?", f"{LIMITS}\n\n{code}") == LIMITS
    assert "--region" in excerpt_for("deploy region", f"{code}\n\n{LIMITS}")
    assert excerpt_for("deploy region", code).endswith("echo waiting\ndeploy --region tokyo")


@pytest.mark.django_db
def test_two_things_with_a_page_each_are_not_compared_from_one():
    add_page("Channels", "A channel is open to everyone in the workspace.")
    add_page("Groups", "A group is private, and you join it by invitation.")

    result = decision("What is the difference between a channel and a group?")

    assert result["kind"] == "handoff"
    assert {page["title"] for page in result["related"]} == {"Channels", "Groups"}


@pytest.mark.django_db
def test_a_sentence_that_compares_them_is_preferred():
    add_page("Channels", "A channel is open to everyone.")
    add_page("Groups", "A group has an owner.")
    add_page("Concepts", "The difference is that a channel is public, whereas a group is private.")

    assert relevant("What is the difference between a channel and a group?")[0].title == "Concepts"
