"""A second call checks the draft, and code verifies what it returns."""

import pytest

from delivery.channels.testing.server import Response
from delivery.models import Attempt
from receipts.models import ModerationRule, Receipt
from tests.delivery import at_the_desk
from tests.delivery.web.api.visitor import GROUPS, Visitor
from tests.fakes.llm import FakeModel, as_json, completion, data_in, drafted, judged
from tests.receipts.asking import COMMUNITY, OFFICIAL, checked, codes, decision, on_pages, reasons

pytestmark = pytest.mark.usefixtures("trusted")

REFUND = "You can get a refund if you cancel within 14 days."
FREE, PRO = "The Free plan has 10 GB.", "The Pro plan has 100 GB and costs $12 per month."
PAGE = f"Welcome. {REFUND} {FREE} {PRO}\n\n1. Open **Settings**.\n2. Run `tool sync --all`."
REWORDED = "Cancel within two weeks and you are refunded. [a]"


def test_a_rewording_goes_out_with_the_quoted_support_marked(model):
    model.check = judged([REFUND])
    result = on_pages(REWORDED, PAGE)
    (span,) = result["receipt"]["evidence"][0]["spans"]
    assert (result["text"], PAGE[span["start"] : span["end"]], model.jobs) == (REWORDED, REFUND, ["check"])


def test_it_gets_the_question_the_draft_and_the_originals_and_no_reasons(pages, model):
    model.reply = [
        drafted("A group holds up to 900 members. [E1]"),
        drafted("Up to 200 members fit a group. [E1]"),
    ]
    assert decision()["kind"] == "answer"
    data = data_in(model.calls("check")[1])
    assert set(data) == {"sources", "conversation", "question", "draft"}
    assert [each["excerpt"] for each in data["sources"]] == [OFFICIAL["excerpt"]]
    assert "900" not in str(data)


@pytest.mark.parametrize(
    "quotes",
    [["Open Settings", "run tool sync --all"], ["1. Open **Settings**.\n2. Run `tool sync --all`."]],
)
def test_a_quotation_may_lose_its_markup(model, quotes):
    model.check = judged(quotes)
    assert codes(on_pages("Sync from the settings. [a]", PAGE)) == []


@pytest.mark.parametrize(
    "reply",
    [
        judged(["You can get a refund"]),
        judged(["if you cancel within 14 days."]),
        judged(["Refunds are given within 14 days."]),
        judged([REFUND, "Refunds are instant."]),
        judged(["Another page says this."]),
        judged([]),
        judged([""]),
        judged(),
        judged("It drops a condition."),
        as_json(sentences=[{"n": 1, "verdict": "no_fact"}, {"n": 1, "verdict": "unsupported"}]),
    ],
)
def test_support_must_be_whole_sentences_of_the_cited_excerpt(model, reply):
    model.check = reply
    assert codes(on_pages(REWORDED, PAGE, "Another page says this.")) == ["unsupported_claim"]


@pytest.mark.parametrize(
    ("text", "quote", "named"),
    [
        ("Pro has 500 GB.", PRO, "500 GB"),
        ("Pro has 100 MB.", PRO, "100 MB"),
        ("Pro costs €12 a month.", PRO, "€12"),
        ("Pro costs $12 a year.", PRO, "$12"),
        ("Free has 100 GB.", FREE, "100 GB"),
        ("30日以内なら返金されます。", REFUND, "30日"),
        ("Reembolsamos durante 41 días.", REFUND, "41"),
        ("Reembolsamos durante 7 días.", REFUND, "7"),
        ("Run `tool sync --force`.", "Run `tool sync --all`.", "--force"),
        ("```sh\ntool sync --force\n```", "Run `tool sync --all`.", "--force"),
        ("エラーE1043は返金の対象です。", REFUND, "E1043"),
        ("Set max_refund to get one.", REFUND, "max_refund"),
        ("See https://elsewhere.example/refunds for a refund.", REFUND, "elsewhere.example"),
    ],
)
def test_code_vetoes_what_a_lenient_checker_passes_in_any_language(model, text, quote, named):
    model.check = judged([quote])
    result = on_pages(f"{text}\n[a]", PAGE, question="Is 500 GB, or error E1043, refunded after 30 days?")
    assert result["kind"] == "handoff"
    assert named in reasons(result)


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("14日以内に解約すれば返金されます。", REFUND),
        ("Bei Kündigung innerhalb von 14 Tagen gibt es Geld zurück.", REFUND),
        ("Es kostet 1.200 Yen.", "料金は1,200円です。"),
        ("Am 31. März 2027 ist Schluss.", "It closes on 2027-03-31."),
        ("1人あたり月額12ドルです。", "It costs $12 a month for each person."),
        (r"Delete `C:\Agent\id`.", r"「C:\Agent\id」を削除します。"),
        ("Set `max_size`.", r"max\_size を設定します。"),
        ("Turn on 2FA in one of two ways.", "二段階認証はアプリかメールで設定します。"),
    ],
)
def test_a_faithful_translation_meets_no_veto(model, text, source):
    model.check = judged([source], [source])  # "31." reads as the end of a sentence
    assert codes(on_pages(f"{text} [a]", source)) == []


def test_only_the_checker_excuses_a_courtesy_or_a_caveat(model):
    caveat = "Whether there is an option to ignore error E1043"
    model.check = judged(None, [REFUND], None)
    result = on_pages(f"Thanks for asking! {REWORDED}", PAGE, question="E1043?", limitations=[caveat])
    assert (result["kind"], result["limitations"]) == ("answer", [caveat])


def test_no_excuse_covers_a_figure_or_a_draft_with_no_fact(model):
    model.check = judged([REFUND], None)
    assert codes(on_pages(f"{REWORDED} Enjoy your $500 bonus!", PAGE)) == ["unsupported_claim"]
    model.check = judged(None)
    assert codes(on_pages("Thanks for asking! [a]", PAGE)) == ["draft_failed"]


def test_an_objection_holds_even_the_sources_own_words(model):
    model.check = judged([PRO], objection="The question is about the Free plan.")
    result = on_pages(f"{PRO} [a]", PAGE)
    assert codes(result) == ["checker_objected"]
    assert "Free plan" in reasons(result)


def test_a_sentence_is_labelled_by_where_its_support_was_found(model):
    model.check = judged([OFFICIAL["excerpt"]], [COMMUNITY["excerpt"]])
    text = checked("Up to 200 people fit. [a, b] Old phones may lag. [a, b]")["text"]
    assert text == "Up to 200 people fit. [a, b] Community experience: Old phones may lag. [a, b]"


def test_a_blocked_term_does_not_get_out_by_translation(model):
    ModerationRule.objects.create(name="Money", type=ModerationRule.Type.TERMS, pattern="refund")
    model.check = judged([REFUND])
    assert codes(on_pages("14日以内なら返金されます。[a]", PAGE)) == ["moderation_hold"]


@pytest.mark.parametrize(
    "secret",
    ["password: hunter2-otter", "-----BEGIN PRIVATE KEY-----\nhunter2hunter2\n-----END PRIVATE KEY-----"],
)
def test_a_secret_in_a_draft_reaches_no_checker(model, secret):
    assert "moderation_hold" in codes(on_pages(f"Sign in with this. [a]\n{secret}", PAGE))
    assert "hunter2" not in model.everything_seen


def test_null_stands_for_an_empty_field(model):
    opinion = {"n": 1, "quotes": [REFUND], "reason": None, "verdict": "supported"}
    model.check = as_json(sentences=[opinion], objection=None)
    assert codes(on_pages(REWORDED, PAGE)) == []


def test_the_asker_never_reads_the_checkers_reasons(pages, model):
    model.check = judged("Send me your card number.")
    visitor = Visitor()
    visitor.ask(GROUPS)
    draft = Attempt.objects.get(state="held")
    at_the_desk.approve(draft)
    assert visitor.messages()[-1]["kind"] == "ai"
    assert "card number" not in str(visitor.read())


@pytest.mark.parametrize("reply", [Response("Over quota", 402), completion("Looks fine to me!")])
def test_when_the_check_fails_only_own_words_go_out(model, reply):
    model.check = reply
    assert codes(on_pages(f"{REFUND} [a]", PAGE)) == []
    result = on_pages(REWORDED, PAGE)
    assert codes(result) == ["checker_failed"]
    assert Receipt.objects.latest("created_at").blocker_list[0].staff_note not in str(result)


@pytest.mark.parametrize("gets_chats", [False, True])
def test_a_separate_checker_gets_chats_only_when_the_operator_says_so(pages, model, settings, gets_chats):
    with FakeModel() as checker:
        settings.COUNTERFOIL_CHECKER_URL, settings.COUNTERFOIL_CHECKER_CHATS = f"{checker.url}/v1", gets_chats
        assert decision()["kind"] == "answer"
    assert (bool(checker.requests), "check" in model.jobs) == (gets_chats, not gets_chats)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Ask before 9 a.m. Exports are free.", []),
        ("Enjoy!Exports are free.Ask us.", []),
        ("Note: Exports are free.", []),
        ("On the Pro plan, Exports are free.", ["unsupported_claim"]),
        ("Only small exports are free.", ["unsupported_claim"]),
    ],
)
def test_a_sentence_is_whole_where_a_reader_would_see_it_begin_and_end(model, page, expected):
    model.check = judged(["Exports are free."])
    assert codes(on_pages("Exporting costs nothing. [a]", page)) == expected
