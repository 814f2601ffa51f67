import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from provenance.kinds import Kind
from receipts.drafters import Brief
from receipts.drafters.quoting import QuotingDrafter
from receipts.excerpts import MAX_EXCERPT, excerpt_for
from receipts.pipeline import decide
from receipts.requests import parse_request
from receipts.values import Evidence
from tests.provenance.search.pages import add_page, relevant

LIMITS = "Welcome to the manual. A group holds up to 200 members. Avatars are square."
FILLER = "The sidebar can be folded away. " * 40


def evidence(excerpt, id="E1", kind=Kind.OFFICIAL, heading=""):
    return Evidence(id, kind, "Manual", "https://docs.example.com/", excerpt, timezone.now(), heading)


def quote(question, *items, **options):
    items = tuple(evidence(item) if isinstance(item, str) else item for item in items)
    return QuotingDrafter().draft(Brief(question, items, **options))


@pytest.mark.parametrize(
    ("question", "excerpt", "expected"),
    [
        ("How large can a group be?", LIMITS, "A group holds up to 200 members. [E1]"),
        (
            "返金はできますか？",
            "画面は明るい色です。解約後の返金には対応していません。",
            "解約後の返金には対応していません。 [E1]",
        ),
        (
            "Can I export my data?",
            "You can export your data. However, attachments are left out. Avatars are square.",
            "You can export your data. [E1] However, attachments are left out. [E1]",
        ),
        (
            "Should I use offline mode?",
            "Do not turn on these:\n- Simple recovery\n- Offline mode",
            "Do not turn on these: [E1]\n- Offline mode [E1]",
        ),
        (
            "How do I install it?",
            "Install it with:\n\n```sh\nmake setup\n```\n\nAvatars are square.",
            "Install it with: [E1]\n```sh\nmake setup\n```\n[E1]",
        ),
        (
            "How much storage does Pro have?",
            "| Plan | Storage |\n| Free | 10 GB |\n| Pro | 100 GB |",
            "| Plan | Storage |\n| Pro | 100 GB |\n[E1]",
        ),
        (
            "Is there a student discount?",
            "Is there a student discount?\nYes.\nBring your card.",
            "Is there a student discount? [E1]\nYes. [E1]\nBring your card. [E1]",
        ),
    ],
)
def test_it_quotes_what_answers_and_what_that_needs(question, excerpt, expected):
    assert quote(question, excerpt).text == expected


def test_a_section_that_is_asked_for_is_quoted_from_its_start():
    section = evidence("It is released under MIT terms. Fonts have a license too.", heading="License")

    assert quote("Which license?", section).text.startswith("It is released under MIT terms. [E1]")


def test_official_evidence_leads_and_the_community_supplements():
    forum = evidence("Our group got slow at 150 members.", kind=Kind.COMMUNITY)
    docs = evidence(LIMITS, id="E2")

    draft = quote("How large can a group be?", forum, docs, official_first=True)

    assert draft.text == "A group holds up to 200 members. [E2]\n\nOur group got slow at 150 members. [E1]"
    assert draft.used_evidence_ids == ("E2", "E1")
    assert quote("How large can a group be?", forum, docs).used_evidence_ids == ("E1", "E2")


def test_a_supplement_that_does_not_fit_is_left_out():
    forum = evidence("Our group got slow at 150 members.", id="E2", kind=Kind.COMMUNITY)

    draft = quote("How large can a group be?", LIMITS, forum, max_characters=60)

    assert (draft.text, draft.used_evidence_ids) == ("A group holds up to 200 members. [E1]", ("E1",))


def test_an_faq_is_quoted_whole():
    draft = quote("How large can a group be?", evidence(LIMITS, kind=Kind.FAQ))

    assert draft.text.replace(" [E1]", "") == LIMITS


def test_evidence_that_shares_no_word_is_still_quoted():
    assert quote("Why?", "Avatars are square.").text == "Avatars are square. [E1]"


def test_an_excerpt_is_the_whole_sentences_around_the_answer():
    excerpt = excerpt_for("How large can a group be?", f"{FILLER}{LIMITS} {FILLER}")

    assert "A group holds up to 200 members." in excerpt
    assert excerpt[0].isupper()
    assert excerpt.endswith(".")


def test_an_excerpt_finds_the_answer_in_text_without_sentences():
    assert "返金" in excerpt_for("返金", "あ" * 2100 + "返金" + "あ" * 2000)


@given(
    st.lists(st.sampled_from([LIMITS, FILLER, "\n", "```\n", "| a |\n", "- b:\n", "語" * 400]), min_size=1)
)
def test_an_excerpt_is_a_short_unbroken_piece_of_its_text(pieces):
    text = "".join(pieces)

    excerpt = excerpt_for("group size", text)

    assert excerpt in text
    assert len(excerpt) <= MAX_EXCERPT
    assert excerpt == text or len(text) > MAX_EXCERPT
    assert not text.strip() or "[E1]" in quote("group size", excerpt).text


def test_an_excerpt_never_holds_half_a_fence():
    code = "```sh\n" + "echo waiting\n" * 70 + "deploy --region tokyo\n```"

    assert excerpt_for("How large can a group be?", f"{LIMITS}\n\n{code}") == LIMITS
    assert excerpt_for("deploy region", code).endswith("echo waiting\ndeploy --region tokyo")


@pytest.mark.django_db
def test_two_things_with_a_page_each_are_compared_from_both_pages():
    add_page("Channels", "This guide has three parts. A channel is open to everyone in the workspace.")
    add_page("Groups", "A group is private, and you join it by invitation.")
    add_page("Icons", "Every channel and group can have an icon.")
    question = "What is the difference between a channel and a group?"

    decision = decide(parse_request({"question": question, "purpose": "product_spec"}).inquiry())

    assert decision.draft.answer == (
        "A channel is open to everyone in the workspace. [E1]\n\n"
        "A group is private, and you join it by invitation. [E2]"
    )


@pytest.mark.django_db
def test_a_sentence_that_compares_them_is_preferred():
    add_page("Channels", "A channel is open to everyone.")
    add_page("Groups", "A group has an owner.")
    add_page("Concepts", "The difference is that a channel is public, whereas a group is private.")

    assert relevant("What is the difference between a channel and a group?")[0].title == "Concepts"
