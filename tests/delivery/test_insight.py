import csv
import io
import json
from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from delivery.chat import staff
from delivery.models import Attempt, Handoff
from receipts.models import ModerationRule
from tests.delivery.chatting import GROUP_SIZE, REFUND, ask
from tests.delivery.factories import ConversationFactory, StaffFactory
from tests.delivery.test_faqs import sign_in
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
    draft = Attempt.objects.get(state="held")
    staff.approve(draft, by=StaffFactory(username="approver"), text_hash=draft.text_hash)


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
    assert "a1a1" not in output


@pytest.mark.parametrize("role", ["Agent", "Approver", "Auditor"])
@pytest.mark.parametrize("button", ["_save", "_replay"])
def test_only_an_administrator_edits_policy(client, role, button):
    sign_in(client, role)
    for model in ("purpose", "purposerule", "moderationrule"):
        assert client.post(reverse(f"admin:receipts_{model}_add"), {button: ""}).status_code == 403


def test_a_broken_expression_is_refused_before_it_can_stop_every_answer(admin_client):
    form = {"name": "Broken", "type": "secret", "pattern": "fine\n(open"}
    assert "Line 2" in admin_client.post(reverse("admin:receipts_moderationrule_add"), form).text
    assert not ModerationRule.objects.filter(name="Broken").exists()
