import json
import re

import pytest
from hypothesis import given, settings, strategies

from delivery.channels.testing.server import RESET, Response
from receipts.models import ModerationRule, Receipt
from receipts.policy import patterns
from tests.receipts.asking import COMMUNITY, OFFICIAL, codes, decision

pytestmark = pytest.mark.usefixtures("trusted")


def as_stored(question):
    return Receipt.objects.get(pk=decision(question)["receipt"]["id"]).question


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("My key sk-" + "a1" * 12 + " fails", "My key ••• fails"),
        ("連絡先はａｏｉ＠example.comです", "連絡先は•••です"),
        ("Call 090-1234-5678 or +1 415 555 0100.", "Call ••• or •••."),
        ("Card 4111 1111 1111 1111", "Card •••"),
        ("postgres://app:hunter2@db/app", "postgres://•••@db/app"),
        ("Key: MIIE\nvQ==\n-----END PRIVATE KEY----- fails", "Key:••• fails"),
        ("My password: hunter22", "My •••"),
        *(
            (table.format(secret), table.format("•••"))
            for table, secret in (
                (
                    "| User | Password (default) |\n|---|---|\n| ann2024x | {} |\n| bob | Required |",
                    "`Tr0ub4dor`",
                ),
                ("| 名前 | 初期パスワード |\n|---|---|\n| 管理者 | {} |", "correct-horse!"),
                ("| Plan | API key |\n|---|---|\n| Pro | {} |\n| Free | API_KEY_NAME |", "abc123def"),
                (
                    "| Setting | Value |\n|---|---|\n| Wi-Fi password | {} |\n| password | varchar |",
                    "sunny2024",
                ),
            )
        ),
        (
            "Is a password required in v3.5.12 on 2027-01-05?",
            "Is a password required in v3.5.12 on 2027-01-05?",
        ),
    ],
)
def test_secrets_and_personal_data_are_masked(text, masked):
    assert as_stored(text) == masked


def test_a_model_never_sees_what_is_masked(model):
    decision("I am aoi@example.org. How large is a group?", candidates=[OFFICIAL])
    assert "How large is a group?" in model.everything_seen
    assert "aoi@" not in model.everything_seen


def test_a_blocked_term_holds_the_answer_and_only_staff_learn_why():
    ModerationRule.objects.create(name="Embargo", pattern="ember\nＧＲＯＵＰ")
    result = decision(candidates=[OFFICIAL])
    assert codes(result) == ["moderation_hold"]
    assert "Embargo" not in json.dumps(result)
    assert Receipt.objects.get().blocker_list[0].staff_note == "Embargo: group"


@pytest.mark.parametrize(("source", "blockers"), [(OFFICIAL, []), (COMMUNITY, ["moderation_hold"])])
def test_only_an_official_source_can_vouch_for_an_address(source, blockers):
    candidate = {**source, "excerpt": "Write to help@example.com."}
    assert codes(decision(purpose="implementation_experience", candidates=[candidate])) == blockers


@pytest.mark.parametrize(
    ("reply", "blockers"),
    [
        (Response({"results": [{"flagged": False}]}), []),
        (Response({"results": [{"flagged": True, "categories": {"hate": True}}]}), ["moderation_hold"]),
        (Response({"results": []}), ["moderation_hold"]),
        (Response("down", 503), ["moderation_hold"]),
        (RESET, ["moderation_hold"]),
    ],
)
def test_the_moderation_endpoint_holds_unless_it_clearly_passes(model, settings, reply, blockers):
    settings.COUNTERFOIL_MODERATION_URL = f"{model.url}/v1"
    model.moderation = reply
    assert codes(decision(candidates=[OFFICIAL])) == blockers


@pytest.mark.parametrize(
    ("pattern", "text", "masked"),
    [
        ("(?i)müller", "Ask MÜLLER or Müller", "Ask ••• or •••"),
        ("(?i)проект", "Ask about ПРОЕКТ", "Ask about •••"),
        (r"(?i:[а-я\d]+)-x", "Ask about ПРОЕКТ7-x", "Ask about •••"),
        ("müller", "Ask MÜLLER", "Ask MÜLLER"),
        (r"(?i)\bmüller\b", "担当はMÜLLERです", "担当は•••です"),
        (r"(?i)société-\w+", "番号はSOCIÉTÉ-a1です", "番号は•••です"),
        (r"(?i)id-[\w-]+", "番号はID-a-1です", "番号は•••です"),
        (r"(?i)id-[^\W_]+", "番号はID-Kiss1です", "番号は•••です"),
    ],
)
def test_a_rule_ignores_case_in_any_alphabet_and_its_words_end_at_japanese(pattern, text, masked):
    ModerationRule.objects.create(name="Names", type="personal", pattern=pattern)
    assert as_stored(text) == masked


def test_a_rule_that_backtracks_without_end_is_stopped_and_lets_nothing_through():
    ModerationRule.objects.create(name="Firms", type="personal", pattern=r"(\w+\s?)+ Inc\.")
    assert "Acme" not in as_stored("word " * 700 + "? Acme Inc.")
    assert codes(decision(candidates=[OFFICIAL])) == []


ENDLESS = r"(?<!x)(.|..)+(?<=\d{9})"
FAULTY = [ENDLESS, r"(?=a)((a{1000}){1000}){1000}", "(unclosed"]


@pytest.mark.parametrize("pattern", FAULTY)
def test_a_stored_rule_that_cannot_run_hides_the_text_holds_the_answer_and_is_named(pattern, admin_client):
    text = "A group holds up to 200 members, and that is the limit on every plan that we offer."
    ModerationRule.objects.create(name="Odd one", type="secret", pattern=f"fine\n{pattern}")

    assert as_stored(text) == "•••"
    blocker = Receipt.objects.get().blocker_list[-1]
    assert blocker.code == "moderation_hold"
    assert "The rule “Odd one” failed at line 2" in blocker.staff_note
    assert admin_client.get("/admin/receipts/moderationrule/").text.count("Line ") == 1


@pytest.mark.parametrize("pattern", FAULTY)
def test_staff_cannot_save_such_a_rule_but_can_switch_it_off(pattern, admin_client):
    rule, rules = {"name": "Odd one", "type": "secret", "pattern": pattern}, "/admin/receipts/moderationrule"
    assert "Line 1: " in admin_client.post(f"{rules}/add/", rule | {"is_active": "on"}).text

    stored = ModerationRule.objects.create(**rule)
    admin_client.post(f"{rules}/{stored.pk}/change/", rule)
    stored.refresh_from_db()
    assert not stored.is_active


ODD = [r"a{,2}1", r"\d+$", r"\b\w+\b", r"(?i)SK-\S+", r"(\d)\1", r"[^a]+?@", r"\u3042+", r"a*"]
ODD += [r"(?i)\b\w+\b", r"(?i)\W\B", r"(?i)[^\s\d]+", r"(?i)\D\S", r"(?i)[]\\w]|\[\d"]
PIECES = [
    "a",
    "あ",
    "😀",
    " ",
    "\n",
    "1",
    "090-1234-5678",
    "@",
    "ex.com",
    "sk-",
    "a1" * 8,
    "token: ",
    "://",
    ":",
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(strategies.lists(strategies.sampled_from(PIECES), max_size=12).map("".join))
def test_patterns_match_what_python_would(text):
    built_in = "\n".join(ModerationRule.objects.values_list("pattern", flat=True)).splitlines()
    assert built_in
    for pattern in (*built_in, *ODD):
        expected = [found.span() for found in re.finditer(pattern, text, re.ASCII) if found[0]]
        assert patterns.spans(pattern, text) == expected, pattern
