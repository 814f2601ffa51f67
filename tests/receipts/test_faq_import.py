from datetime import timedelta

import openpyxl
import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from provenance.models import Capture
from provenance.retention import expire_captures
from receipts.models import Faq, Purpose
from tests.delivery import at_the_desk
from tests.delivery.desk.staff import page_of, signed_in, words
from tests.receipts.asking import PROGRAM, decision
from tests.receipts.teaching import add_faq
from tests.support import run

pytestmark = pytest.mark.django_db

PAY, YES = "Can I pay by bank transfer?", "Yes, on annual plans."
TABLE = f'Question,Answer\n{PAY},"{YES}"\n学割はありますか？,はい、半額です。\n'
BOTH = {PAY: YES, "学割はありますか？": "はい、半額です。"}


@pytest.fixture
def imported(tmp_path):
    def imported(text, name="faq.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return run("faq", "import", tmp_path / name)

    return imported


def stored():
    return dict(Faq.objects.values_list("question", "answer"))


def test_rows_answer_under_every_purpose_and_a_second_import_makes_no_doubles(imported):
    assert "added: 2" in imported(TABLE)
    assert "added: 0. Updated: 0. Unchanged: 2" in imported(TABLE.replace("Can I", "can i"))
    for purpose in Purpose.objects.all():
        assert decision(PAY, purpose.code)["receipt"]["evidence"][0]["excerpt"] == YES
    assert "Updated: 1" in imported(TABLE.replace("annual", "all"))
    assert (Faq.objects.count(), decision(PAY)["text"]) == (2, "Yes, on all plans. [E1]")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            f"Our FAQ\n\nNo.;ANSWER ;question\n1;{YES};{PAY}\n\n2;はい、半額です。;学割はありますか？\n",
            "utf-8-sig",
        ),
        (f"質問\t回答\r\n{PAY}\t{YES}\r\n学割はありますか？\tはい、半額です。\r\n", "utf-16"),
        (f'Question,Answer,質問,回答\n{PAY},"<p>{YES}</p>",学割はありますか？,はい、半額です。\n', "cp932"),
    ],
)
def test_a_table_is_read_as_people_save_it(imported, text, encoding):
    imported(text, encoding=encoding)
    assert stored() == BOTH


def test_bad_rows_are_named_and_the_others_are_taken(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Question", "Answer", "Status"], [], *BOTH.items(), ["Why?"], [None, "An orphan."]]
    for row in [*rows, ["Is it free?", "Yes."], ["is it free", "No."], ["Any discount?", "30%.", "Draft"]]:
        book.active.append(row)
    book.save(tmp_path / "faq.xlsx")

    with pytest.raises(CommandError) as refusal:
        run("faq", "import", tmp_path / "faq.xlsx")

    assert [line.partition(":")[0] for line in str(refusal.value).splitlines()[1:]] == [
        "Sheet Row 5 (Why?)",
        "Sheet Row 6 (An orphan.)",
        "Sheet Row 7 (Is it free?)",
        "Sheet Row 8 (is it free)",
    ]
    assert stored() == BOTH


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("faq.csv", "Region,Uptime\nEU,99\n", "No header row names"),
        ("faq.csv", "Question,Answer\n", "no rows"),
        ("faq.csv", "Ticket ID,Question,Answer\n7,Why?,Because.\n", "people or tickets"),
        ("faq.xlsx", TABLE, "faq.xlsx: "),
        ("faq.pdf", TABLE, "Save it as CSV"),
    ],
)
def test_what_is_no_table_of_answers_is_refused(imported, name, text, cause):
    with pytest.raises(CommandError, match=cause):
        imported(text, name)
    assert not stored()


def test_an_old_file_does_not_undo_a_correction(imported):
    imported(TABLE)
    faq = Faq.objects.get(question=PAY)
    at_the_desk.edit(faq, answer="No longer.")
    assert "Theirs stays" in imported(TABLE)
    assert stored()[PAY] == "No longer."


def with_status(status="Published", until="", answer=YES):
    return f'Question,Answer,Status,Valid until\n{PAY},"{answer}",{status},{until}\n'


def is_answered():
    return decision(PAY)["kind"] == "answer"


@pytest.mark.parametrize(
    "change", [{"status": "Internal"}, {"status": "Draft", "answer": "Soon."}, {"until": "2020-01-31"}]
)
def test_a_row_answers_only_while_it_is_published(imported, change):
    imported(with_status())
    receipt = f"/api/v1/receipts/{decision(PAY)['receipt']['id']}/"

    assert "Its FAQ is now suspended." in imported(with_status(**change))
    assert "Updated: 0" in imported(with_status(**change))
    assert YES not in str(decision(PAY))
    assert PROGRAM.get(receipt).json()["recalled"]

    assert "added: 0. Updated: 1" in imported(with_status())
    assert is_answered()
    assert not PROGRAM.get(receipt).json()["recalled"]


@pytest.mark.parametrize("answer", [YES, "Yes, on all plans."])
def test_an_edited_faq_is_suspended_too_and_waits_for_staff(imported, answer):
    imported(with_status())
    at_the_desk.edit(Faq.objects.get(), answer="Yes, on yearly plans.")
    imported(with_status("Internal"))
    assert not is_answered()

    assert "until staff save it" in imported(with_status(answer=answer))
    assert not is_answered()
    at_the_desk.edit(Faq.objects.get())
    assert decision(PAY)["text"] == "Yes, on yearly plans. [E1]"


def test_a_reworded_faq_is_still_known_as_the_rows(imported):
    imported(with_status())
    at_the_desk.edit(Faq.objects.get(), question="Do you take wires?")
    imported(with_status("Internal"))
    assert decision("Do you take wires?")["kind"] != "answer"

    assert "added: 0. Updated: 1" in imported(with_status())
    assert decision("Do you take wires?")["kind"] == "answer"


def test_a_row_returns_to_its_own_faq_and_not_to_one_that_staff_added(imported):
    imported(with_status())
    add_faq(PAY, "Ask our sales team.")
    imported(with_status("Draft"))
    imported(with_status())
    answering = Faq.objects.filter(state=Faq.State.ACTIVE)
    assert {faq.answer for faq in answering} == {YES, "Ask our sales team."}


@pytest.mark.parametrize("earlier_cause", [{}, {"state": "suspended", "suspended_because": "review_due"}])
def test_staff_are_told_that_the_row_is_why_it_is_suspended(imported, earlier_cause):
    imported(with_status())
    Faq.objects.update(**earlier_cause)
    imported(with_status("Internal"))
    assert "its row was no longer published" in words(at_the_desk.desk().get(page_of(Faq.objects.get())))


def test_a_draft_beside_a_faulty_published_row_suspends_nothing(imported):
    imported(with_status())
    with pytest.raises(CommandError, match="It has no answer"):
        imported(f"{with_status(answer='')}{PAY},Soon.,Draft,\n")
    assert is_answered()


@pytest.mark.parametrize("retained_days", [0, 30])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_an_erased_answer_does_not_come_back(imported, settings, is_deleted, retained_days):
    settings.COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS = retained_days
    imported(table := with_status(answer="Ask sora@example.com."))
    if is_deleted:
        at_the_desk.desk().post(f"/admin/receipts/faq/{Faq.objects.get().pk}/delete/", {"post": "yes"})
    else:
        imported(with_status())
    run("erase", "--author", "sora@example.com")

    assert f"Row 2 ({PAY}): An FAQ with this answer was erased." in imported(table)
    assert "sora" not in str(stored())


def test_an_answer_that_an_faq_still_has_is_not_taken_for_erased(imported):
    imported(f'{with_status()}Can sora@example.com pay?,"{YES}",Published,\n')
    at_the_desk.edit(Faq.objects.get(question__contains="sora"), question="Can a guest pay?")
    run("erase", "--author", "sora@example.com")
    assert "Unchanged: 1" in imported(with_status())


def test_an_answer_that_only_expired_can_come_back(imported, settings):
    settings.COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS = 30
    imported(with_status())
    imported(with_status(answer="No."))
    Capture.objects.update(last_seen_at=timezone.now() - timedelta(days=31))
    expire_captures()
    assert not Capture.objects.filter(text=YES)

    imported(with_status())
    assert stored() == {PAY: YES}


def test_a_draft_beside_the_published_row_suspends_nothing(imported):
    for _again in range(2):
        assert "suspended" not in imported(f"{with_status()}{PAY},Soon.,Draft,\n")
    assert is_answered()


@pytest.mark.parametrize(("answer", "stays"), [("Ask our sales team.", True), (YES, False)])
def test_an_faq_that_staff_wrote_stays_unless_it_has_the_rows_answer(imported, answer, stays):
    add_faq(PAY, answer)
    imported(with_status("Internal"))
    assert is_answered() == stays


def test_an_approver_imports_in_the_desk():
    def upload(client):
        file = SimpleUploadedFile("faq.csv", f"{TABLE}<b>Why?</b>,\n".encode())
        return client.post("/admin/receipts/faq/import/", {"file": file})

    assert (upload(signed_in("Agent")).status_code, stored()) == (403, {})
    assert "Row 4 (<b>Why?</b>): It has no answer." in words(upload(approver := signed_in("Approver")))
    assert {faq.approved_by for faq in Faq.objects.all()} == {approver.user}
    assert LogEntry.objects.filter(change_message="Imported from a table.").count() == 2
