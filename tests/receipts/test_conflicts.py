import pytest
from hypothesis import given, settings

from receipts.checks.conflicts import find_conflicts
from receipts.values import Claim, Conflict
from tests.receipts.sample_evidence import excerpt
from tests.receipts.test_grounding import jumble

GROUP = "How large can a group be?"
SMALL, LARGE = "A group holds up to 200 members.", "Groups are limited to 500 people."


def conflicts(question, first, second):
    return find_conflicts(question, [excerpt(first, "a"), excerpt(second, "b")])


def test_supplied_claims_with_different_values_conflict():
    first, second = Claim("Group_Size ", "200"), Claim("group_size", "500")

    found = find_conflicts("", [excerpt("One.", "a", claim=first), excerpt("Two.", "b", claim=second)])

    assert found == [Conflict("a", "b", first, second)]


@pytest.mark.parametrize("other", [Claim(" SSO", "yes "), Claim("scim", "no")])
def test_supplied_claims_decide_alone_after_trimming_and_case_folding(other):
    evidence = [excerpt(SMALL, "a", claim=Claim("sso", "Yes")), excerpt(LARGE, "b", claim=other)]

    assert find_conflicts(GROUP, evidence) == []


def test_text_is_compared_when_only_one_side_has_a_claim():
    found = find_conflicts(GROUP, [excerpt(SMALL, "a", claim=Claim("size", "200")), excerpt(LARGE, "b")])

    assert found == [
        Conflict("a", "b", Claim("group members", "200", True), Claim("group members", "500", True))
    ]


@pytest.mark.parametrize(
    ("question", "first", "second", "values"),
    [
        (
            "How long are backups kept?",
            "Backups are retained for 30 days.",
            "We keep backups for two weeks.",
            ("30 days", "two weeks"),
        ),
        (
            "Proの料金は？",
            "Proプランは月額1,200円です。",
            "プロプランの料金は月額1,500円です。",
            ("1,200円", "1,500円"),
        ),
        (
            "Which Python version?",
            "It needs Python 3.9 or later.",
            "You need at least Python 3.11.",
            ("3.9", "3.11"),
        ),
        (
            "When does the API close?",
            "The API closes on May 1, 2027.",
            "The API closes on 2027-06-30.",
            ("May 1, 2027", "2027-06-30"),
        ),
        (
            "How much storage is on Pro?",
            "Free has 10 GB and Pro has 100 GB.",
            "| Plan | Storage |\n| Free | 10 GB |\n| Pro | 250 GB |",
            ("100 GB", "250 GB"),
        ),
        (
            "How much storage?",
            "You get 5 GB of storage.",
            "ストレージは10ギガバイトです。",
            ("5 GB", "10ギガバイト"),
        ),
        (
            "Is there SSO?",
            "SSO is included.",
            "We do not support SSO.",
            ("SSO is included.", "We do not support SSO."),
        ),
        (
            "二段階認証は必須？",
            "二段階認証は任意です。",
            "二段階認証は必須です。",
            ("二段階認証は任意です。", "二段階認証は必須です。"),
        ),
        (
            "What is the default encoding?",
            "The default encoding is UTF-8.",
            "The encoding is Shift_JIS by default.",
            ("UTF-8", "Shift_JIS"),
        ),
        ("", "犬が2匹います。", "犬が3匹います。", ("2", "3")),
    ],
)
def test_sources_that_disagree_on_what_was_asked_conflict(question, first, second, values):
    [conflict] = conflicts(question, first, second)

    assert (conflict.first_claim.value, conflict.second_claim.value) == values
    assert conflict.first_claim.key == conflict.second_claim.key != ""
    assert conflict.first_claim.extracted
    assert conflict.second_claim.extracted


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("How much storage?", "Storage is 10 GB on Free.", "Storage is 100 GB on Pro."),
        ("How much storage?", "Storage is 1 GB.", "ストレージは1 ギガバイトです。"),
        ("How much storage is on Pro?", "Free has 10 GB of storage.", "Free has 5 GB of storage."),
        ("How much is Pro?", "Pro costs $12 per month.", "Pro costs $120 per year."),
        ("When do tokens expire?", "Access tokens expire in 1 hour.", "Refresh tokens expire in 30 days."),
        ("What is the rate limit?", "In v1 the rate limit is 60.", "In v2 the rate limit is 600."),
        ("パスワードの長さは？", "パスワードは8文字以上です。", "パスワードは64文字以内です。"),
        ("How long is shipping?", "Shipping takes 3 to 5 days.", "Shipping takes 4 days."),
        ("Can I export data?", "You can export data as CSV.", "You cannot export data as PDF."),
        ("Can I edit a message?", "You can edit a message.", "You cannot edit a message if it is pinned."),
        (GROUP, SMALL, "Our group has 45 members."),
        (GROUP, f"{SMALL} Logs are kept for 30 days.", f"{SMALL} Logs are kept for 90 days."),
    ],
)
def test_other_scopes_spellings_and_topics_do_not_conflict(question, first, second):
    assert conflicts(question, first, second) == []


@pytest.mark.parametrize(("heading", "expected"), [("`write_timeout`", 0), ("`read_timeout`", 1)])
def test_headings_tell_two_settings_apart(heading, expected):
    evidence = [
        excerpt("The default timeout is 10 seconds.", "a", heading="`read_timeout`"),
        excerpt("The default timeout is 60 seconds.", "b", heading=heading),
    ]

    assert len(find_conflicts("What is the default timeout?", evidence)) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"capture_id": 1}, {"capture_id": 1}, 0),
        ({"url": "https://docs.example.com/p#a"}, {"url": "https://docs.example.com/p#b"}, 0),
        ({"url": "", "capture_id": 1}, {"url": "", "capture_id": 2}, 1),
    ],
)
def test_a_page_does_not_conflict_with_itself(first, second, expected):
    assert (
        len(find_conflicts(GROUP, [excerpt(SMALL, "a", **first), excerpt(LARGE, "b", **second)])) == expected
    )


@settings(max_examples=200)
@given(jumble, jumble)
def test_no_text_conflicts_with_a_copy_of_itself(question, text):
    assert conflicts(question, text, text) == []
