from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from delivery.chat import staff
from provenance.ingest import store_text
from receipts.faqs import suspend_overdue_faqs
from receipts.models import Faq, Purpose, Receipt
from tests.delivery.chatting import ask
from tests.delivery.desk.staff import member
from tests.delivery.factories import ConversationFactory, StaffFactory
from tests.receipts.asking import codes, decision
from tests.support import run
from tests.tables import tables_holding

LIMITS = "https://docs.example.com/limits"
QUESTION = "Can I transfer ownership of a workspace on the Pro plan?"
ANSWER = "Yes. Open Settings and choose a new owner."


def sign_in(client, role):
    client.force_login(member(role))


@pytest.fixture
def save_faq(client, pages):
    sign_in(client, "Approver")

    def save(url=None, **changes):
        form = {
            "question": f"{QUESTION}\r\nワークスペースの所有者を変更できますか？",
            "answer": ANSWER,
            "audience": "customer",
            "purposes": [Purpose.objects.get(code="product_spec").pk],
            "sources": [pages[LIMITS].pk],
            "review_on": timezone.localdate() + timedelta(days=9),
        }
        return client.post(url or reverse("admin:receipts_faq_add"), form | changes)

    return save


def answers(question=QUESTION, **fields):
    return [item["kind"] for item in decision(question, **fields)["receipt"]["evidence"]] == ["faq"]


def test_a_staff_reply_is_not_evidence_until_an_approver_makes_it_an_faq(client, save_faq):
    chat = ConversationFactory()
    ask(chat, f"{QUESTION} I am aoi@example.org")
    reply = staff.reply(chat, ANSWER, by=StaffFactory())
    assert codes(decision(QUESTION)) == ["no_evidence"]

    url = reverse("admin:receipts_faq_from_reply", args=[reply.pk])
    offered = client.get(url).context["adminform"].form.initial
    assert (offered["question"], offered["answer"]) == (f"{QUESTION} I am •••", ANSWER)
    assert "Reword the text" in save_faq(url, question=offered["question"]).text
    save_faq(url)

    result = decision(QUESTION)
    assert (result["action"], result["receipt"]["evidence"][0]["kind"]) == ("publish_ai_draft", "faq")
    assert "choose a new owner" in result["text"]


@pytest.mark.parametrize(
    ("question", "matches"),
    [
        ("Hello, is it possible to transfer workspace ownership on the Pro plan?", True),
        ("pro plan: transferring workspace ownership", True),
        ("ワークスペースの所有者は変更できますか", True),
        ("ワークスペースの所有者の変更方法を教えてください", True),
        ("Can I transfer ownership of a workspace on the Free plan?", False),
        ("Can I transfer ownership of a group on the Pro plan?", False),
        ("Why can't I transfer ownership of a workspace on the Pro plan?", False),
        ("What is a workspace?", False),
        ("ワークスペースの所有者を削除できますか？", False),
    ],
)
def test_it_answers_close_rewordings_and_not_other_questions(save_faq, question, matches):
    save_faq()
    assert answers(question) == matches


def test_a_manner_a_slip_or_the_product_s_name_makes_no_other_question(save_faq):
    store_text(url=f"{LIMITS}/about", title="About Wrenpost", text="Wrenpost sends newsletters.")
    save_faq(question="How do I delete my account?")
    same = [
        "How do I permanently delete my account?",
        "How do I delete my Wrenpost account?",
        "delete wrenpost account",
        "how can i remove my account",
        "how to delete acount",
    ]
    others = [
        "How do I delete my Google account?",
        "How do I delete my account photo?",
        "How do I create my account?",
        "How do I delete my album?",
    ]

    assert [each for each in same + others if answers(each)] == same


def test_it_keeps_to_its_audience_and_purposes(save_faq):
    save_faq(audience="internal")
    assert answers(audience="internal")
    assert not answers()
    assert not answers(audience="internal", purpose="security")


def test_it_is_suspended_when_its_source_changes_until_it_is_approved_again(save_faq):
    save_faq()
    store_text(url=LIMITS, title="Limits", text="Everything is different.")
    assert (answers(), Faq.objects.get().suspended_because) == (False, "source_changed")
    save_faq(reverse("admin:receipts_faq_change", args=[Faq.objects.get().pk]))
    assert answers()


def test_it_stops_answering_when_its_review_date_passes(save_faq):
    save_faq()
    Faq.objects.update(review_on=timezone.localdate() - timedelta(days=1))
    assert not answers()
    suspend_overdue_faqs()
    assert Faq.objects.get().suspended_because == "review_due"


def test_a_changed_answer_recalls_those_that_quoted_the_old_one(save_faq):
    save_faq()
    decision(QUESTION)
    save_faq(reverse("admin:receipts_faq_change", args=[Faq.objects.get().pk]), answer="No.")
    assert Receipt.objects.get().recalled_at


@pytest.mark.parametrize(
    ("role", "allowed"), [("Agent", False), ("Auditor", False), ("Approver", True), ("Administrator", True)]
)
def test_only_an_approver_can_make_one(client, save_faq, role, allowed):
    sign_in(client, role)
    assert (save_faq().status_code, Faq.objects.exists()) == (302 if allowed else 403, allowed)


def test_it_is_erased_with_a_source_that_it_rests_on(save_faq):
    save_faq()
    run("erase", "--source", LIMITS)
    assert tables_holding("choose a new owner") == []
