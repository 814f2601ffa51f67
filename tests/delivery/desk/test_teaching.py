"""Staff name the section or FAQ that answers a question, and askers' presses propose one."""

from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.utils import timezone

from provenance.models import Capture, Source
from provenance.runtime.jobs import CHORES, drain
from receipts.models import Lesson, Purpose, Receipt, Wording
from tests.delivery.at_the_desk import withdraw
from tests.delivery.desk.staff import Form, act, admin_form, asked, page_of, select, signed_in, words
from tests.delivery.web.api.visitor import Visitor
from tests.receipts.asking import codes, decision
from tests.receipts.teaching import add_faq
from tests.support import run
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db

TAUGHT, INSIGHT = "/admin/taught/", "/admin/insight/"
QUESTION, SIMILAR = "My parcel vanished, what now?", "What now, if a parcel of ours has vanished?"
CLAIM = "File a claim with the carrier within 30 days."
PAGE = f"# Shipping\n\n## Rates\n\nPostage is $5.\n\n## Lost shipments\n\n{CLAIM}\n"


@pytest.fixture
def publish(tmp_path):
    def publish(text=PAGE):
        (tmp_path / "shipping.md").write_text(text)
        run("ingest", tmp_path, "--kind", "official", "--base-url", "https://docs.example.com/")

    publish()
    return publish


@pytest.fixture
def staff():
    return signed_in("Approver")


@pytest.fixture
def message(publish, staff):
    """A question that search missed, and whose section staff then named on its trace."""
    message = asked(QUESTION).messages.first()
    assert message.receipt.stop_reason == "no_evidence"
    assert "Taught by staff Shipping > Lost shipments" in words(teach(staff, message.receipt))
    return message


def teach(client, receipt):
    return act(client, f"{page_of(receipt)}?words=lost+shipments", "teach")


def offered(question, **fields):
    return [each["excerpt"] for each in decision(question, **fields)["related"]]


def test_the_same_question_gets_the_section_and_a_similar_one_is_offered_it(message, staff):
    assert CLAIM in decision(f"Hi! {QUESTION.lower()}")["text"]
    assert (codes(decision(SIMILAR)), offered(SIMILAR)) == (["no_evidence"], [CLAIM])
    assert codes(decision(QUESTION, "billing")) == ["review_required"]
    teach(staff, message.receipt)
    assert Lesson.objects.count() == 1
    assert not select(signed_in("Agent").get(page_of(message.receipt)), "//*[@value='teach']")

    act(staff, TAUGHT, "undo")
    assert (codes(decision(QUESTION)), offered(SIMILAR)) == (["no_evidence"], [])
    assert LogEntry.objects.latest("pk").change_message == "Undid what was taught."


@pytest.mark.parametrize(
    ("page", "answer"),
    [
        (PAGE.replace("30 days", "60 days"), "60 days"),
        (PAGE.replace("Lost shipments", "Claims"), "30 days"),
        (PAGE.replace("# Shipping", "# Delivery").replace("30 days", "9 days"), "9 days"),
        (PAGE.partition("## Lost")[0], None),
    ],
    ids=["edited", "renamed", "retitled", "gone"],
)
def test_it_follows_the_section_through_an_import(message, publish, staff, page, answer):
    publish(page)
    result = decision(QUESTION)
    assert answer in result["text"] if answer else codes(result) == ["no_evidence"]
    assert ("The section is gone" in words(staff.get(TAUGHT))) == (answer is None)


def test_it_keeps_to_the_audience_the_scope_and_the_policy(message):
    page = Source.objects.filter(role="document")
    page.update(product="Heron")
    assert CLAIM in decision(QUESTION, scope={"product": "Heron"})["text"]
    assert codes(decision(QUESTION, scope={"product": "Wren"})) == ["no_evidence"]
    page.update(kind="community")
    assert (codes(decision(QUESTION)), offered(SIMILAR)) == (["official_source_required"], [])
    page.update(kind="internal")
    assert (codes(decision(QUESTION)), offered(SIMILAR)) == (["no_evidence"], [])
    assert decision(QUESTION, audience="internal")["receipt"]["evidence"][0]["excerpt"] == CLAIM
    withdraw(page.get())
    assert codes(decision(QUESTION, audience="internal")) == ["no_evidence"]


def test_a_press_on_a_page_that_has_changed_is_refused(publish, staff):
    form = Form(staff, f"{page_of(asked(QUESTION).messages.first().receipt)}?words=lost+shipments", "teach")
    publish(PAGE.replace("30", "3"))
    assert (form.send().status_code, Lesson.objects.exists()) == (409, False)


def press(question):
    visitor = Visitor()
    offer = visitor.ask(question)["suggestions"][0]
    receipt = Receipt.objects.latest("created_at")
    body = {"text": offer["reply"], "pick": offer["pick"], "purpose": "product_spec", "ai_consent": True}
    visitor.call("post", "messages/", body)
    drain()
    return receipt


def test_presses_are_counted_and_teach_nothing_until_staff_accept(message, staff):
    other = "A parcel vanished. Now what?"
    press(SIMILAR), press(SIMILAR.lower()), press(other)
    assert codes(decision(SIMILAR)) == ["no_evidence"]
    shown = words(staff.get(TAUGHT), "//form[@data-proposal]")
    assert all(each in shown for each in ("Lost shipments", "× 2", "× 1", "Presses: 3"))

    form = Form(staff, TAUGHT, "accept")
    twice, once = select(staff.get(TAUGHT), "//input[@type='checkbox']/@value")
    form.send(lessons=twice)
    assert form.send(lessons=twice).status_code == 409
    form.send(do="dismiss", lessons=once)

    assert (codes(decision(SIMILAR)), codes(decision(other))) == ([], ["no_evidence"])
    assert not select(staff.get(TAUGHT), "//form[@data-proposal]")
    assert signed_in("Agent").post(TAUGHT, {"do": "undo", "lessons": "1"}).status_code == 403


def test_a_gap_near_an_faq_offers_to_add_its_wording(staff):
    faq = add_faq("Can I pay by bank transfer?", "Yes, on annual plans.")
    asked("Do you accept bank transfers?")
    gap = words(staff.get(INSIGHT), "//tr[@data-gap]")
    assert "An FAQ comes near it" in gap
    assert "Make an FAQ" not in gap

    assert not select(act(staff, INSIGHT, "teach"), "//tr[@data-gap]")
    assert decision("Do you accept bank transfers?", "security")["text"] == "Yes, on annual plans. [E1]"
    assert "Also asked as: Do you accept bank transfers?" in words(staff.get(page_of(faq)))


def test_a_gap_near_a_section_is_closed_by_one_press(message, staff):
    asked(SIMILAR)
    assert CLAIM in words(staff.get(INSIGHT), "//tr[@data-gap]")
    assert not select(act(staff, INSIGHT, "teach"), "//tr[@data-gap]")


def test_an_faq_from_a_gap_serves_every_purpose(staff):
    asked(QUESTION)
    [link] = select(staff.get(INSIGHT), "//a[.='Make an FAQ']/@href")
    assert len(admin_form(staff, link)["purposes"]) == Purpose.objects.count()


def test_erasing_the_askers_takes_what_was_taught_and_proposed(message, admin_client):
    pressed = press(SIMILAR)
    assert "taught or proposed: 1" in words(admin_client.get("/admin/erase/", {"message": message.pk}))
    assert "taught or proposed answer" in run("erase", "--message", message.pk)
    assert "taught or proposed answer" in run("erase", "--receipt", pressed.pk)
    assert (Lesson.objects.count(), Wording.objects.count()) == (0, 0)
    assert not tables_holding(QUESTION)


def test_erasing_the_page_takes_them_too(message):
    press(SIMILAR)
    page = Source.objects.get(role="document")
    assert run("erase", "--source", page.url, "--dry-run").count("taught or proposed answer") == 2
    run("erase", "--source", page.url)
    assert (tables_holding("Lost shipments"), Wording.objects.exists()) == ([], False)


@pytest.mark.parametrize(
    ("period", "expire"), [("MESSAGE", "expire_captures"), ("RECEIPT", "expire_receipts")]
)
def test_retention_takes_them_too(message, settings, period, expire):
    press(SIMILAR)
    setattr(settings, f"COUNTERFOIL_RETAIN_{period}_DAYS", 30)
    Capture.objects.update(observed_at=timezone.now() - timedelta(days=31))
    Receipt.objects.update(created_at=timezone.now() - timedelta(days=31))
    CHORES[expire]()
    assert (Lesson.objects.count(), Wording.objects.count()) == (0, 0)


def test_an_faq_for_a_gap_is_titled_by_the_gaps_question_and_hides_personal_details(staff):
    questions = [QUESTION, SIMILAR, "My parcel vanished, write to jo@example.com"]
    ids = [str(asked(each).messages.first().receipt_id) for each in questions]
    form = staff.get(f"/admin/receipts/faq/add/?asked={ids[1]},{ids[0]},{ids[2]}")

    [wordings] = select(form, "//textarea[@name='question']/text()")
    assert wordings.strip().splitlines() == [SIMILAR, QUESTION, "My parcel vanished, write to •••"]
