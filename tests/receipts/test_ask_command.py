import json

import pytest
from django.core.management import CommandError

from tests.receipts.asking import OFFICIAL
from tests.support import run

pytestmark = pytest.mark.usefixtures("pages")

GOOD = {"question": "How many members can a group hold?", "purpose": "product_spec"}


def test_the_receipt_is_printed_before_the_answer():
    output = run("ask", GOOD["question"], "--purpose", "product_spec")
    assert output.index("official: Limits") < output.index("quoted") < output.index("200 members. [E1]")


def test_a_question_that_got_no_answer_is_named():
    output = run("ask", f"{GOOD['question']} Do you deliver pizza?", "--purpose", "product_spec")
    assert "200 members" in output
    assert "Not answered: Do you deliver pizza?" in output


def test_a_handoff_is_not_an_error():
    assert (
        json.loads(run("ask", "Pizza?", "--purpose", "billing", "--json"))["action"] == "request_human_review"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["", "--purpose", "billing"], "question: is empty"),
        (["a" * 4001, "--purpose", "billing"], "too long.*4,000"),
        (["Hi?"], "A purpose is needed.*product_spec"),
        (["Hi?", "--purpose", "gossip"], "Unknown purpose 'gossip'.*product_spec"),
        (["--batch", "absent.jsonl"], "No such file"),
        ([], "Give either"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run("ask", *arguments)


def test_a_batch_answers_in_order_and_a_bad_line_stops_nothing(tmp_path):
    rows = [
        {"id": "first", **GOOD},
        {"id": "nul", **GOOD, "question": "a\0b"},
        {"id": "url", **GOOD, "candidates": [{**OFFICIAL, "url": "javascript:alert(1)"}]},
        {"id": "twins", **GOOD, "candidates": [OFFICIAL, OFFICIAL]},
        {"id": "consent", **GOOD, "ai_consent": "no"},
        [],
        {"id": 7, **GOOD},
    ]
    lines = ["1" * 5000, "", *map(json.dumps, rows)]
    (tmp_path / "batch.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    results = [json.loads(line) for line in run("ask", "--batch", tmp_path / "batch.jsonl").splitlines()]
    assert [result["id"] for result in results] == [None, "first", "nul", "url", "twins", "consent", None, 7]
    expected = [
        "Line 1",
        "publish",
        "NUL",
        "valid URL",
        "share the id",
        "ai_consent",
        "JSON object",
        "publish",
    ]
    for result, words in zip(results, expected, strict=True):
        assert words in result.get("error", result.get("action"))


@pytest.mark.parametrize("encoding", ["utf-16", "cp932"])
def test_a_batch_is_read_as_windows_saves_it(tmp_path, encoding):
    names = ["一つ目の質問です", "二つ目の質問です"]
    lines = [json.dumps({**GOOD, "id": name}, ensure_ascii=False) for name in names]
    (tmp_path / "batch.jsonl").write_text("\r\n".join(lines), encoding=encoding)
    results = map(json.loads, run("ask", "--batch", tmp_path / "batch.jsonl").splitlines())
    assert [(each["id"], "error" in each) for each in results] == [(name, False) for name in names]
