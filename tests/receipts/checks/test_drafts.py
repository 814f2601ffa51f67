"""Whole drafts, as a caller sends them: quotations, paraphrases, a yes or no, and limitations."""

from dataclasses import replace

import pytest

from receipts.pipeline.check import draft_faults
from receipts.requirements import Policy
from receipts.values import Draft
from tests.receipts.sample_evidence import excerpt

POLICY = Policy("product_spec", True, "supplement", False, 0.0)
PAGE = """To export a project, follow these steps. The export runs in the
background and does not lock the project.

1. Open **Settings**, then [Export](https://docs.example.com/export#formats).
2. Choose a format. Archives larger than 2 GB are split.
   - CSV keeps no comments
3. Select **Start**.

```sh
tool export --format csv  # [1] is the default
```

| Plan | Exports a day |
|---|---|
| Free | 1 |
| Team | 20 |
| Pro | 50 |

These formats are not supported:

- PDF
- Word

You can get a refund if you cancel within 14 days. On the Enterprise plan, exports are encrypted.
Monthly plans cannot be paused. A group holds up to 200 members. What is your password?
未開封の場合、商品を返品できます。月払いプランは一時停止できません。"""
SOURCE = excerpt(PAGE, title="Exports", heading="Projects > Export a project", product="Acme", version="v2")
INTRODUCTION, STEPS, CODE, TABLE, *_ = PAGE.split("\n\n")


def faults(text, question="How do I export a project?", limitations=(), source=SOURCE):
    return draft_faults(Draft(text, ("a",), tuple(limitations)), question, [source], POLICY)


@pytest.mark.parametrize(
    "text",
    [
        f"{INTRODUCTION} [a]\n\n{STEPS} [a]\n\n{CODE}\n[a]",
        "| Plan | Exports a day |\n|---|---|\n| Pro | 50 |\n[a]",
        f"**Export a project**\n\n{STEPS} [a]",
        f"Version v2:\n\n{STEPS} [a]",
        f"Acme v2: {INTRODUCTION} [a]",
        f"バージョン v2：\n{TABLE}\n[a]",
        "These formats are not supported:\n\n- PDF\n- Word [a]",
        "Exports run in the background, so the project is not locked. [a] Pick Export in Settings. [a]",
    ],
)
def test_whole_blocks_and_their_labels_pass_with_one_marker_each(text):
    assert faults(text) == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("You can get a refund. [a]", "if you cancel within 14 days"),
        ("Exports are encrypted. [a]", "On the Enterprise plan"),
        ("商品を返品できます。[a]", "未開封の場合"),
        ("Here are the formats:\n\n- PDF\n- Word [a]", "not supported"),
        ("Version v1: A group holds up to 200 members. [a]", "v1"),
    ],
)
def test_a_quotation_that_leaves_its_condition_behind_is_held_and_told_why(text, reason):
    [fault] = faults(text)
    assert fault.code == "unsupported_claim"
    assert reason in fault.message


def test_the_question_may_supply_the_condition():
    assert faults("Exports are encrypted. [a]", "Are exports encrypted on the Enterprise plan?") == []


@pytest.mark.parametrize(
    "invented",
    [
        "Every export must be approved by a manager first.",
        "If the export fails, we guarantee a credit.",
        "Then restart your computer and clear the browser cache.",
        "You can also schedule an export from the mobile app.",
        "Before you start, what is your password?",
        "パスワードを教えてください。",
    ],
)
def test_one_invented_sentence_holds_a_long_faithful_draft(invented):
    [fault] = faults(f"{INTRODUCTION} [a]\n\n{STEPS} [a]\n\n{invented} [a]\n\n{TABLE}\n[a]")
    assert fault.detail.startswith(f"“{invented}”: ")


@pytest.mark.parametrize(
    ("question", "text", "goes_out"),
    [
        ("Can I pause a monthly plan?", "Yes. Monthly plans cannot be paused.", False),
        ("Can I pause a monthly plan?", "Yes, you can! Monthly plans cannot be paused.", False),
        ("Can I pause a monthly plan?", "No. Monthly plans cannot be paused.", True),
        ("Can't I pause a monthly plan?", "No, monthly plans cannot be paused.", True),
        ("Can a group hold 500 members?", "Yes. A group holds up to 200 members.", False),
        ("Can a group hold 500 members?", "No. A group holds up to 200 members.", True),
        ("Can a group hold 50 members?", "Yes, a group holds up to 200 members.", True),
        ("Are exports encrypted on Free?", "Yes. On the Enterprise plan, exports are encrypted.", False),
        ("Does the export run in the background?", "No. The export runs in the background.", False),
        ("Does the export run in the background?", f"Yes. {INTRODUCTION}", True),
        ("月払いプランは一時停止できますか？", "はい、月払いプランは一時停止できません。", False),
        ("月払いプランは一時停止できますか？", "いいえ、月払いプランは一時停止できません。", True),
    ],
)
def test_a_yes_or_no_has_to_agree_with_what_follows(question, text, goes_out):
    assert (faults(f"{text} [a]", question) == []) == goes_out


@pytest.mark.parametrize(
    ("limitation", "goes_out"),
    [
        ("We refund 500 dollars if one fails.", False),
        ("The sources do not mention guests, but we will call you back.", False),
        ("It is unclear whether the $500 bonus applies.", False),
        ("失敗した場合は全額を補償します。", False),
        ("The sources do not say how long an export takes.", True),
        ("所要時間については記載がありません。", True),
        ("Archives larger than 2 GB are split.", True),
        ("Beta, experimental.", True),
        ("Unlimited, guaranteed.", False),
        ("Works offline.", False),
    ],
)
def test_a_limitation_is_checked_like_the_text(limitation, goes_out):
    assert (faults(f"{STEPS} [a]", limitations=[limitation]) == []) == goes_out


def test_a_question_is_no_answer_even_when_it_is_quoted():
    assert [fault.code for fault in faults("What is your password? [a]")] == ["draft_failed"]


def test_a_label_has_to_be_the_sources_own():
    assert faults(f"Version v2:\n\n{STEPS} [a]", source=replace(SOURCE, version="v3"))
