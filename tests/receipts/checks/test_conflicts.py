"""Sources that disagree stop the answer, with a model or without."""

import pytest

from delivery.channels.testing.server import Response
from receipts.models import ConflictRecord
from tests.fakes.llm import as_json, chosen, data_in
from tests.importing import import_page
from tests.receipts.asking import codes, decision
from tests.receipts.ruling import rule_on

pytestmark = pytest.mark.usefixtures("trusted")

GROUP = "How large can a group be?"
SMALL, LARGE = "A group holds up to 200 members.", "Groups are limited to 500 people."


def page(name, text, **fields):
    return {"id": name, "url": f"https://docs.example.com/{name}", "excerpt": text, **fields}


def disputed(question, first, second):
    pages = [
        each if isinstance(each, dict) else page(name, each) for name, each in (("a", first), ("b", second))
    ]
    result = decision(question, candidates=pages)
    assert ("evidence_conflict" in codes(result)) == bool(result["receipt"]["conflicts"])
    return [claim["value"] for each in result["receipt"]["conflicts"] for claim in each["claims"]]


@pytest.mark.parametrize(
    ("other", "expected"),
    [(("Group_Size ", "500"), ["200", "500"]), (("group_size", " 200"), []), (("scim", "no"), [])],
)
def test_supplied_claims_decide_alone_after_trimming_and_case_folding(other, expected):
    first = page("a", SMALL, claim={"key": "group_size", "value": "200"})
    assert disputed(GROUP, first, page("b", LARGE, claim={"key": other[0], "value": other[1]})) == expected


@pytest.mark.parametrize(
    ("question", "first", "second", "values"),
    [
        (GROUP, SMALL, LARGE, ["200", "500"]),
        (
            "How long is the deadline for a refund?",
            "The deadline for a refund is 14 days.",
            "The window for a refund is 30 days.",
            ["14 days", "30 days"],
        ),
        (
            "How long is a link valid?",
            "A link is valid for 2 days.",
            "A link works for 7 days.",
            ["2 days", "7 days"],
        ),
        ("How big can a zip be?", "A zip holds at most 2 GB.", "Zips are limited to 5 GB.", ["2 GB", "5 GB"]),
        (
            "How long are backups kept?",
            "Backups are encrypted. Backups are retained for 30 days.",
            "Backups are encrypted. We retain backups for two weeks.",
            ["30 days", "two weeks"],
        ),
        (
            "Proの料金は？",
            "Proの料金は月額1,200円です。",
            "Proの料金は月額1,500円です。",
            ["1,200円", "1,500円"],
        ),
        (
            "When does the API close?",
            "The API closes on May 1, 2027.",
            "The API closes on 2027-06-30.",
            ["May 1, 2027", "2027-06-30"],
        ),
        (
            "Can guests export data?",
            "Guests can export data as CSV.",
            "Guests cannot export data.",
            ["Guests can export data as CSV.", "Guests cannot export data."],
        ),
        (
            "領収書は発行できますか？",
            "領収書は発行できます。",
            "領収書は発行できません。",
            ["領収書は発行できます。", "領収書は発行できません。"],
        ),
    ],
)
def test_code_finds_differing_figures_and_plain_negation(question, first, second, values):
    assert disputed(question, first, second) == values


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("How much storage?", "Storage is 10 GB on Free.", "Storage is 100 GB on Pro."),
        ("How much storage?", "Storage is 1 GB.", "Storage is 1024 MB."),
        ("How much is Pro?", "Pro costs $12 per month.", "Pro costs $120 per year."),
        ("When do tokens expire?", "Access tokens expire in 1 hour.", "Refresh tokens expire in 30 days."),
        ("What is the rate limit?", "In v1 the rate limit is 60.", "In v2 the rate limit is 600."),
        ("パスワードの長さは？", "パスワードは8文字以上です。", "パスワードは64文字以内です。"),
        ("Can I export data?", "You can export data as CSV.", "You cannot export data as PDF."),
        ("Can I edit a message?", "You can edit a message.", "You cannot edit a message if it is pinned."),
        (GROUP, SMALL, "Group names can have 80 characters."),
        (GROUP, f"{SMALL} Logs are kept for 30 days.", f"{SMALL} Logs are kept for 90 days."),
        (GROUP, page("a", SMALL, url="https://docs.example.com/b#limits"), LARGE),
        (
            "What is the default timeout?",
            page("a", "The default timeout is 10 seconds.", title="read_timeout"),
            page("b", "The default timeout is 60 seconds.", title="write_timeout"),
        ),
    ],
)
def test_other_scopes_spellings_and_topics_do_not_conflict(question, first, second):
    assert disputed(question, first, second) == []


@pytest.mark.parametrize("search", ["words", pytest.param("meaning", marks=pytest.mark.slow)])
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
def test_two_amounts_conflict_though_the_pages_use_different_words(request, search, title, texts, question):
    embed = request.getfixturevalue("meaning") if search == "meaning" else lambda: None
    for number, text in enumerate(texts):
        import_page(url=f"https://docs.example.com/{number}", title=title, text=text)
    embed()

    assert codes(decision(question)) == ["evidence_conflict"]


WON, LOST = "Records are kept in Osaka, behind two locks.", "All records stay in Tokyo."
WHERE = "Where are records kept?"


def report(first_id, first_quote, second_id, second_quote):
    return {
        "first_id": first_id,
        "first_quote": first_quote,
        "second_id": second_id,
        "second_quote": second_quote,
    }


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        (report("a", WON, "b", LOST), [WON, LOST]),
        (report("a", "Records are kept in Osaka", "b", LOST), [WON, LOST]),
        (report("a", WON, "b", "Records are in Kyoto."), []),
        (report("a", LOST, "b", WON), []),
        (report("a", WON, "a", WON), []),
        (report("a", WON, "z", LOST), []),
    ],
)
def test_a_models_report_counts_when_code_finds_both_quotations(model, reported, expected):
    model.compare = as_json(conflicts=[reported])
    assert disputed(WHERE, f"Hello. {WON}", LOST) == expected


def test_code_compares_when_the_model_fails(model):
    model.compare = Response("", 400)
    assert disputed(GROUP, SMALL, LARGE) == ["200", "500"]


def test_no_model_picks_a_side_and_staffs_ruling_holds(model):
    import_page(url="https://docs.example.com/new", title="Records", text=WON)
    import_page(url="https://docs.example.com/old", title="Storage", text=LOST)

    def list_the_wrong_one(request):
        ids = {each["excerpt"]: each["id"] for each in data_in(request)["passages"]}
        return chosen(ids[LOST], conflicts=[report(ids[LOST], LOST, ids[WON], WON)])

    model.choose = list_the_wrong_one
    assert (codes(decision(WHERE)), model.jobs) == (["evidence_conflict"], ["read", "choose"])

    rule_on(ConflictRecord.objects.get(), "second")
    assert "Osaka" in decision(WHERE)["text"]
    model.choose = lambda request: chosen(*(each["id"] for each in data_in(request)["passages"]))
    assert "Osaka" in decision("And where do all records stay?")["text"]
    assert "Tokyo" not in str(data_in(model.calls("draft")[-1]))


def test_a_model_that_lists_one_side_and_says_nothing_is_overruled_by_code(model):
    import_page(url="https://docs.example.com/new", title="Limits", text=SMALL)
    import_page(url="https://docs.example.com/old", title="Groups", text="A group holds up to 500 members.")
    model.choose = chosen("P1")
    assert codes(decision("How many members can a group hold?")) == ["evidence_conflict"]
