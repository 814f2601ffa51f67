"""What real OpenAI-compatible servers do: refuse for a while, cut prompts, and spell replies differently."""

import json

import pytest

from delivery.channels.testing.server import RESET, Response
from receipts.models import ModelUsage, Receipt
from tests.fakes.llm import completion, drafted
from tests.receipts.asking import OFFICIAL, codes, decision

pytestmark = pytest.mark.usefixtures("pages")

TEXT = "A group holds up to 200 members. [E1]"
GOOD = json.dumps({"text": TEXT, "used_evidence_ids": ["E1"], "limitations": []})


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("receipts.llm.endpoint.sleep", waited.append)
    return waited


def staff_note():
    return Receipt.objects.latest("created_at").blocker_list[0].staff_note


def spent():
    return sum(each.prompt_tokens + each.completion_tokens for each in ModelUsage.objects.filter(job="draft"))


@pytest.mark.parametrize("failure", [*(Response("", status) for status in (408, 409, 429, 500, 503)), RESET])
def test_a_passing_failure_is_tried_twice_more(model, waits, failure):
    model.reply = [failure, failure, drafted(TEXT)]
    assert decision()["text"] == TEXT
    model.reply = failure
    assert (codes(decision()), len(model.calls("draft")), len(waits)) == (["draft_failed"], 6, 4)
    assert spent() == 340


@pytest.mark.parametrize("headers", [{"Retry-After": "7"}, {"retry-after-ms": "7000", "Retry-After": "9"}])
def test_the_servers_wait_is_kept(model, waits, headers):
    model.reply = [Response("", 429, headers), drafted(TEXT)]
    assert (decision()["text"], waits) == (TEXT, [7])


@pytest.mark.parametrize("value", ["soon", "-5", "nan", ""])
def test_an_unreadable_wait_is_the_usual_one(model, waits, value):
    model.reply = [Response("", 429, {"Retry-After": value}), drafted(TEXT)]
    assert decision()["text"] == TEXT
    assert 0 < waits[0] < 1


def test_no_wait_outlasts_the_answers_deadline(model, waits, settings):
    settings.COUNTERFOIL_ANSWER_TIMEOUT = 6
    model.reply = Response("", 429, {"Retry-After": "7"})
    assert (codes(decision()), waits) == (["draft_failed"], [])


def test_the_answers_deadline_ends_a_stalled_call_which_still_counts(model, settings):
    settings.COUNTERFOIL_ANSWER_TIMEOUT = 1.5
    model.running.clear()
    assert (codes(decision(candidates=[OFFICIAL])), len(model.calls("draft"))) == (["draft_failed"], 1)
    assert spent() > 200


@pytest.mark.parametrize("filler", ["Groups have many uses at work. ", "グループは仕事でよく使われます。"])
@pytest.mark.parametrize(("read", "expected"), [(2048, ["draft_failed"]), (9000, []), (None, [])])
def test_a_prompt_that_the_server_cut_is_a_handoff(model, filler, read, expected):
    long = [{**OFFICIAL, "id": f"x{n}", "excerpt": filler * 100} for n in range(5)]
    model.reply = completion(GOOD, usage={"prompt_tokens": read})
    assert codes(decision(candidates=[{**OFFICIAL, "id": "E1"}, *long])) == expected
    assert not expected or "OLLAMA_CONTEXT_LENGTH" in staff_note()


def test_a_server_that_refuses_max_tokens_gets_the_other_field_from_then_on(model):
    refusal = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    model.reply = [Response({"error": {"message": refusal}}, 400), drafted(TEXT), drafted(TEXT)]
    assert [decision()["text"] for _ in range(2)] == [TEXT, TEXT]
    assert [[key for key in request.json if "tokens" in key] for request in model.calls("draft")] == [
        ["max_tokens"],
        ["max_completion_tokens"],
        ["max_completion_tokens"],
    ]


def test_extra_fields_are_sent_and_null_removes_one(model, settings):
    settings.COUNTERFOIL_LLM_EXTRA_BODY = {"reasoning_effort": "low", "response_format": None}
    decision()
    assert model.requests[0].json["reasoning_effort"] == "low"
    assert "response_format" not in model.requests[0].json


@pytest.mark.parametrize(
    ("choice", "named"),
    [
        ({"finish_reason": "length", "message": {"content": ""}}, "COUNTERFOIL_LLM_MAX_TOKENS"),
        ({"finish_reason": "content_filter"}, "content filter"),
    ],
)
def test_staff_are_told_why_a_reply_is_empty_and_it_is_paid_for(model, choice, named):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 1500}
    model.reply = Response({"choices": [choice], "usage": usage})
    assert (codes(decision()), spent()) == (["draft_failed"], 1500)
    assert named in staff_note()


@pytest.mark.parametrize(
    "reply",
    [
        completion(GOOD, usage={"prompt_tokens": 300, "completion_tokens": None}),
        completion(GOOD, usage={"prompt_tokens": 10**30}),
        completion([{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": GOOD}]),
        completion(f"```json\n{GOOD}\n```\nI hope that this helps."),
    ],
)
def test_a_good_answer_is_read_however_it_is_spelled(model, reply):
    model.reply = reply
    assert decision()["text"] == TEXT
    assert 200 < spent() < 2000
