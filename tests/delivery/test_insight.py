import csv
import io
import json
from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from delivery.models import Attempt, Conversation, Handoff
from receipts.models import ModerationRule
from tests.delivery.chatting import GROUP_SIZE, REFUND, ask
from tests.delivery.desk.staff import act, admin_form, found_sources, select, signed_in, words
from tests.delivery.factories import ConversationFactory
from tests.importing import import_page
from tests.receipts.asking import checked, decision
from tests.support import run

pytestmark = pytest.mark.usefixtures("pages")


@pytest.fixture
def week():
    ask(ConversationFactory(), GROUP_SIZE)
    ask(ConversationFactory(), REFUND, "billing")
    for question in ("Is there a Linux app?", "Do you have an app for Linux?", "<b>Pizza</b>?"):
        ask(ConversationFactory(), question)
    Handoff.objects.update(opened_at=F("opened_at") - timedelta(minutes=10))
    act(signed_in("Approver", username="approver"), Attempt.objects.get(state="held"), "approve")


def test_the_report_counts_outcomes_and_ranks_gaps(week):
    report = json.loads(run("report", "--json"))
    assert (report["answered"], report["handed_off"]) == (1, 4)
    assert report["by_reason"] == [
        {"reason": "no_evidence", "count": 3},
        {"reason": "review_required", "count": 1},
    ]
    assert report["time_to_person"]["median_seconds"] >= 600
    assert [(gap["count"], "Linux" in gap["question"]) for gap in report["gaps"]] == [(2, True), (1, False)]
    assert "Linux" in run("report")


def gaps():
    return {gap["question"]: gap for gap in json.loads(run("report", "--json"))["gaps"]}


def test_a_conversation_is_resolved_only_if_no_person_was_needed_and_the_answer_helped(week, admin_client):
    ask(ConversationFactory(), "hello")
    Conversation.objects.update(created_at=F("created_at") - timedelta(days=2))
    for vote in (True, False):
        ask(conversation := ConversationFactory(), GROUP_SIZE)
        conversation.messages.filter(kind="ai").update(helpful=vote)
    report = json.loads(run("report", "--json"))
    assert [(day["resolved"], day["total"]) for day in report["resolution"]["by_day"]] == [(1, 5), (1, 2)]
    assert report["helpfulness"]["share"] == 0.5
    assert "29% 2 of 7" in words(admin_client.get(reverse("admin:insight"), {"days": 90}))


def test_a_gap_links_to_its_conversations_and_leaves_once_an_faq_or_a_page_answers_it(week, admin_client):
    row = select(admin_client.get(reverse("admin:insight")), "//tr[@data-gap]")[0]
    links = row.xpath(".//a/@href")
    assert ["Linux" in admin_client.get(link).text for link in links if "/conversation/" in link] == [
        True,
        True,
    ]
    [faq] = [link for link in links if "/faq/" in link]
    admin_client.post(faq, admin_form(admin_client, faq) | {"answer": "There is no Linux app."})
    assert list(gaps()) == ["<b>Pizza</b>?"]
    import_page(url="https://docs.example.com/pizza", title="Pizza", text="Pizza is served on Fridays.")
    assert gaps() == {}


def test_a_gap_says_whether_a_page_is_missing():
    ask(ConversationFactory(), "Is there a Linux app?")
    ask(ConversationFactory(), "When did webhook retries arrive?")
    ask(crowd := ConversationFactory(), "Could my whole choir fit?")
    agent = signed_in("Agent")
    act(agent, crowd, "reply", text="Yes.", answer="", source=found_sources(agent, crowd, "group members")[0])
    assert {
        question: (gap["cause"], gap["page"] and gap["page"]["title"]) for question, gap in gaps().items()
    } == {
        "Is there a Linux app?": ("not_documented", None),
        "When did webhook retries arrive?": ("not_official", "Webhook notes"),
        "Could my whole choir fit?": ("not_found", "Limits"),
    }


def test_a_batch_is_counted_apart_from_what_customers_asked(tmp_path):
    (tmp_path / "batch.jsonl").write_text('{"question": "Pizza?", "purpose": "product_spec"}')
    run("ask", "--batch", tmp_path / "batch.jsonl")
    report = json.loads(run("report", "--json"))
    assert (report["from_batches"], report["handed_off"], report["gaps"]) == (1, 0, [])


def test_gaps_are_grouped_by_meaning_and_by_words_where_the_model_cannot_read(meaning):
    meaning()
    for question in (
        *("Do you have a phone app?", "Is there a mobile application?", "Do you have a phone number?"),
        *("ダークモードはありますか", "ダークモードは使えますか", "請求書の宛名を変更したい"),
    ):
        decision(question)
    assert sorted(gap["count"] for gap in gaps().values()) == [1, 1, 2, 2]


def test_the_dashboard_shows_questions_as_text(admin_client, week):
    assert "&lt;b&gt;Pizza" in admin_client.get(reverse("admin:insight"), {"days": "junk"}).text


def test_the_export_traces_each_receipt_to_its_approval_and_delivery(week):
    records = [json.loads(line) for line in run("export", "receipts", "--format", "jsonl").splitlines()]
    (answer,) = [delivery for delivery in records[1]["deliveries"] if delivery["kind"] == "ai"]
    assert (len(records), answer["approved_by"], answer["state"]) == (5, "approver", "verified")
    assert records[1]["policy"]["needs_review"]


def test_in_csv_a_question_is_never_a_formula_and_a_secret_is_never_exported():
    decision('=HYPERLINK("https://other.example"),\n料金')
    checked("Use sk-" + "a1" * 12 + " [a]")
    output = run("export", "receipts", "--format", "csv")
    assert (
        next(csv.DictReader(io.StringIO(output)))["question"]
        == '\'=HYPERLINK("https://other.example"),\n料金'
    )
    assert "a1" * 5 not in output  # a random id may hold a shorter run


@pytest.mark.parametrize("role", ["Agent", "Approver", "Auditor"])
@pytest.mark.parametrize("button", ["_save", "_replay"])
def test_only_an_administrator_edits_policy(role, button):
    client = signed_in(role)
    for model in ("purpose", "purposerule", "moderationrule"):
        assert client.post(reverse(f"admin:receipts_{model}_add"), {button: ""}).status_code == 403


def test_a_broken_expression_is_refused_before_it_can_stop_every_answer(admin_client):
    form = {"name": "Broken", "type": "secret", "pattern": "fine\n(open"}
    assert "Line 2" in admin_client.post(reverse("admin:receipts_moderationrule_add"), form).text
    assert not ModerationRule.objects.filter(name="Broken").exists()
