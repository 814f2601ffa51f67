import csv
import json
import mailbox
from contextlib import closing
from datetime import timedelta
from email.message import EmailMessage
from io import StringIO

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from delivery.channels.testing.server import Response
from delivery.models import Ticket, TicketGroup, TicketImport
from provenance.runtime.jobs import CHORES, drain
from receipts.models import Faq, Receipt
from tests.delivery.desk.staff import Form, act, admin_form, select, words
from tests.fakes.llm import as_json, data_in
from tests.fakes.model_servers import FakeEmbeddings, FakeRerank
from tests.support import run
from tests.tables import tables_holding

GROUP = "How many members can a group hold?"
DISCOUNT = "Is there a student discount?"
OFFER = "Students get 20% off with a university address."
NOTE = "She is a known fraudster, so check her university address."
HEADER = ["Ticket ID", "Subject", "Description", "Requester", "Requester email", "Agent reply"]
TICKETS = [
    HEADER,
    [1, "Group", f"Hi,\n{GROUP}\n\nThanks,\nTom", "Tom Weber", "tom@a.example", "200."],
    [2, "Pizza", "Which pizza topping is best?", "Ken Abe", "ken@b.example", ""],
    [3, "Help", DISCOUNT, "Ann Okafor", "Ann@c.example", f"Hi Ann,\n{OFFER} Okafor gets a free month."],
    [4, "Help", f"Hello team, {DISCOUNT}", "Bo Lind", "bo@d.example", f"Dear Mr. Lind,\n{OFFER}\nBest,\nSam"],
    [5, "Students", "Do you have a discount for students?", "Cy Nair", "cy@e.example", OFFER],
]


@pytest.fixture
def table(tmp_path, pages):
    def write(rows=TICKETS, encoding="utf-8", **dialect):
        with (path := tmp_path / "tickets.csv").open("w", newline="", encoding=encoding) as stream:
            csv.writer(stream, **dialect).writerows(rows)
        return path

    return write


def imported(path, *options):
    return json.loads(run("tickets", "import", path, "--json", *options))


def answer_to(question):
    return json.loads(run("ask", question, "--purpose", "product_spec", "--json"))


def proposals(report):
    return [(each["count"], each["question"], each["answer"]) for each in report["groups"]]


def test_it_reports_the_share_and_proposes_the_typical_reply_for_the_most_asked(table):
    report = imported(table())
    assert (report["tickets"], report["answered"], report["share_answered"]) == (5, 1, 0.2)
    assert proposals(report) == [(3, DISCOUNT, OFFER), (1, "Which pizza topping is best?", "")]
    assert "would answer 1 today (20%)" in run("tickets", "import", table())


def test_tickets_are_no_evidence_and_leave_no_receipt_and_no_name(table):
    imported(table())
    assert not Receipt.objects.exists()
    assert not Faq.objects.exists()
    assert not tables_holding("Okafor")
    decision = answer_to(DISCOUNT)
    assert decision["kind"] == "handoff"
    assert "20%" not in json.dumps(decision)


def test_importing_again_doubles_nothing_however_the_file_was_saved(table):
    assert imported(table()) == imported(table(encoding="utf-16", delimiter="\t"))
    assert (TicketImport.objects.count(), Ticket.objects.count(), TicketGroup.objects.count()) == (1, 5, 2)


def test_the_work_is_the_same_in_small_slices(table, monkeypatch):
    whole = imported(table())
    monkeypatch.setattr("delivery.desk.tickets.learning.SLICE_SECONDS", 0)
    monkeypatch.setattr("delivery.desk.tickets.learning.BATCH", 1)
    assert [each["count"] for each in imported(table())["groups"]] == [
        each["count"] for each in whole["groups"]
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [
            [
                "conversation_id",
                "message_type",
                "message_author_type",
                "message_author_email",
                "message_body",
            ],
            [7, "comment", "admin", "sam@us.example", "Welcome to our product! Have a look around the site."],
            [7, "comment", "user", "ann@c.example", f"<p>{DISCOUNT}</p>"],
            [7, "comment", "bot", "", "The team typically replies within a few hours on working days."],
            [7, "note", "admin", "sam@us.example", NOTE],
            [7, "comment", "admin", "sam@us.example", f"<p>{OFFER}</p>"],
        ],
        [
            ["Ticket ID", "Author", "Public", "Comment", "Created at"],
            [7, "sam@us.example", "true", OFFER, "13/03/2026 09:00"],
            [7, "sam@us.example", "false", NOTE, "13/03/2026 08:00"],
            [7, "ann@c.example", "true", DISCOUNT, "12/03/2026 17:00"],
        ],
        [
            ["Conversation Number", "Customer Email", "Thread Type", "Created By Type", "Body"],
            [7, "ann@c.example", "customer", "customer", DISCOUNT],
            [7, "ann@c.example", "note", "user", NOTE],
            [7, "ann@c.example", "message", "user", OFFER],
        ],
    ],
)
def test_a_row_for_each_message_gives_only_what_staff_said_to_the_customer(table, rows):
    assert proposals(imported(table(rows))) == [(1, DISCOUNT, OFFER)]
    assert Ticket.objects.get().requester == "ann@c.example"
    assert not tables_holding("fraudster")


def test_an_export_with_subjects_alone_is_measured(table):
    rows = [["Id", "Requester", "Subject", "Status", "Replies"], [1, "Tom", GROUP, "Solved", 2]]
    report = imported(table([*rows, [2, "Bo", DISCOUNT, "Open", 1], [3, "X", "Cheap pills", "Spam", 0]]))
    assert (report["answered"], report["left_out"], proposals(report)) == (1, 1, [(1, DISCOUNT, "")])


@pytest.mark.parametrize("ending", ["", "How do I fix this issue?"])
def test_long_tickets_are_not_grouped_by_a_vague_subject_or_question(table, ending):
    texts = ["The printer jams on glossy paper. " * 7, "Our invoice shows the wrong tax rate. " * 7]
    report = imported(table([["Subject", "Body"], *(["Support request", each + ending] for each in texts)]))
    assert [each["count"] for each in report["groups"]] == [1, 1]


FORM = (
    "This message was sent through the contact form on our website, at 10:{at}5. Handle it in confidence.\n"
    "How can we help you today?\nName: {name}\nMessage: {asked}\nI agree to the privacy policy: Yes"
)
FORM_JA = (
    "お問い合わせフォームから送信がありました。担当者は内容を確認のうえ、三営業日以内に対応してください。\n"
    "■お名前\n{name}\n■お問い合わせ内容\n{asked}"
)
ASKED = [DISCOUNT, DISCOUNT, DISCOUNT, "The printer jams on glossy paper.", "My parcel never arrived."]
ASKED_JA = [*["学生割引はありますか？"] * 3, "荷物が届きません。", "プリンターで紙詰まりが起きます。"]


@pytest.mark.parametrize(
    ("form", "asked"), [(FORM, ASKED), (FORM.replace("\n", " "), ASKED), (FORM_JA, ASKED_JA)]
)
def test_a_contact_forms_fixed_text_does_not_make_tickets_alike(table, form, asked):
    people = enumerate(zip(["Ann Okafor", "Bo Lind", "山田太郎", "Cy Nair", "Di Park"], asked, strict=True))
    rows = [["New form entry", name, form.format(at=at, name=name, asked=own)] for at, (name, own) in people]
    report = imported(table([["Subject", "Name", "Description"], *rows]))
    assert sorted(proposals(report)) == sorted([(3, asked[0], ""), (1, asked[3], ""), (1, asked[4], "")])


@pytest.mark.parametrize("around", ["{}", "I run a shop in {town}. {} We sell {town} cheese."])
def test_a_long_text_that_many_customers_send_is_not_taken_for_a_form(table, around):
    error = "The printer stops with a paper jam warning on glossy paper. "
    error += "The tray light then blinks in amber twice."
    rows = [[around.format(error, town=town)] for town in ("Gouda", "Edam", "Parma", "Cheddar")]
    imported(table([["Body"], *rows]))
    assert Ticket.objects.filter(text__contains=error).count() == 4


@pytest.mark.parametrize(
    ("columns", "asked", "reply", "names"),
    [
        ({"Full name": "Bo Lind"}, "this is bo lind.", "Good news, Bo: yes.", ["bo lind", "Bo:"]),
        ({"Name": "ann okafor"}, "", "Yes Ann, there is.", ["Ann,"]),
        ({"Customer First Name": "Ann", "Customer Last Name": "Okafor"}, "", "Yes, Ms Okafor.", ["Okafor"]),
        ({}, "Ann Okafor asks.", "Hi Ann,\nStudents pay less, Ann.", ["Ann.", "Okafor"]),
        ({"氏名": "山田太郎"}, "山田と申しますが、", "学生の山田様は2割引です。", ["山田"]),
        ({"氏名": "林 愛"}, "", "学生の林さんは2割引です。", ["林さん"]),
        ({}, "", "鈴木様\n\n学生の鈴木様は2割引です。", ["鈴木"]),
    ],
)
def test_the_customers_name_is_not_stored_however_it_is_written(table, columns, asked, reply, names):
    rows = [[*columns, "Description", "Reply"], [*columns.values(), f"{asked} {DISCOUNT}", reply]]
    [(_count, question, answer)] = proposals(imported(table(rows)))
    assert DISCOUNT in question
    assert "•••" in answer
    assert not any(map(tables_holding, names))


def test_a_chat_that_opens_with_a_greeting_is_read_up_to_its_answer(table):
    said = [("lead", "Hi there"), ("admin", "Hello! What can I do for you on this fine and sunny morning?")]
    said += [
        ("lead", "I study in Oslo."),
        ("lead", DISCOUNT),
        ("admin", OFFER),
        ("lead", "That worked well."),
    ]
    rows = [["conversation_id", "message_author_type", "message_body"], *([7, *each] for each in said)]
    assert proposals(imported(table(rows))) == [(1, f"I study in Oslo. {DISCOUNT}", OFFER)]


def test_a_fence_around_the_table_is_no_ticket(table):
    plain = imported(path := table())
    path.write_text(f"```csv\n{path.read_text()}```\n")
    assert imported(path) == plain


def test_the_command_counts_through_every_stage(table, monkeypatch):
    monkeypatch.setattr("delivery.desk.tickets.learning.BATCH", 1)
    monkeypatch.setattr("delivery.management.commands.tickets.LOGGED_EVERY", -1)
    call_command("tickets", "import", str(table()), stdout=StringIO(), stderr=(told := StringIO()))
    for line in ("Reading", "questions: 3 of 5", "Grouping the unanswered: 2 of 4", "FAQs: 1 of 2"):
        assert line in told.getvalue()


def test_a_japanese_export(table):
    asked = "ご担当者様\nお世話になっております。サンプル社の山田です。\n"
    asked += "学生割引はありますか？\nよろしくお願いいたします。"
    rows = [
        ["受付番号", "件名", "お問い合わせ内容", "氏名", "メールアドレス", "回答"],
        [1, "質問", asked, "山田 太郎", "y@a.example", "山田様\n\n学生は2割引です。"],
    ]
    assert proposals(imported(table(rows, "cp932"))) == [(1, "学生割引はありますか？", "学生は2割引です。")]


def test_a_workbook(tmp_path, table):
    book = openpyxl.Workbook()
    for row in TICKETS:
        book.active.append(row)
    book.save(tmp_path / "tickets.xlsx")
    assert proposals(imported(tmp_path / "tickets.xlsx"))[0] == (3, DISCOUNT, OFFER)


def test_a_mailbox_gives_the_threads_that_customers_began(tmp_path, pages):
    box, us = mailbox.mbox(tmp_path / "support.mbox"), "help@us.example"

    def add(name, sender, to, text, **headers):
        mail = EmailMessage()
        for key, value in {"From": sender, "To": to, "Message-ID": f"<{name}@x>", **headers}.items():
            mail[key.replace("_", "-")] = value
        mail.set_content(text)
        box.add(mail)

    long = "This text is longer than the real reply, and must not be taken for it."
    add("r", f"Students <{us}>", "ann@c.example", f"Hi Ann,\n\n{OFFER}\n\n> {DISCOUNT}", In_Reply_To="<a@x>")
    add("a", "Ann Okafor <ann@c.example>", us, f"{DISCOUNT}\n\n-- \nAnn Okafor", Subject="Help")
    add("auto", us, "ann@c.example", long, In_Reply_To="<a@x>", Auto_Submitted="auto-replied")
    add("aside", "boss@us.example", us, long, In_Reply_To="<a@x>")
    add("friend", "bo@d.example", "ann@c.example", long, In_Reply_To="<a@x>")
    form = "Students <noreply@us.example>"  # No person's name, so the word stays in the reply.
    add("form", form, us, f"{DISCOUNT}\nCy Nair", Reply_To="Cy Nair <cy@e.example>")
    add("r2", "sam@us.example", "cy@e.example", OFFER, In_Reply_To="<form@x>")
    add("news", "news@shop.example", us, "Buy now?", List_Unsubscribe="<https://shop.example/u>")
    add("ours", us, "ken@b.example", "Would you like a demo?")
    box.close()
    report = imported(tmp_path / "support.mbox")
    assert (report["tickets"], report["left_out"], proposals(report)) == (2, 2, [(2, DISCOUNT, OFFER)])
    assert set(Ticket.objects.values_list("requester", "reply")) == {
        ("ann@c.example", OFFER),
        ("cy@e.example", OFFER),
    }


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "No header row"),
        ("Plan,Price\nFree,0\n", "No header row"),
        ("conversation_id,message_type\n7,comment\n7,comment\n8,close\n", "No header row"),
        ("Id,Subject\n", "no customer's question"),
        ('Id,Subject\n1,"Open\n2,Next\n', "quotation mark"),
    ],
)
def test_a_file_without_tickets_is_refused(tmp_path, db, content, why):
    (path := tmp_path / "x.csv").write_text(content)
    with pytest.raises(CommandError, match=why):
        imported(path)
    assert not TicketImport.objects.exists()


@pytest.mark.parametrize(
    "rows",
    [
        TICKETS,
        [["Subject", "Body", "Status", "Priority"], ["Refund", "This is Ann Okafor.", "Solved", "High"]],
        [["件名", "本文", "優先度"], ["返金", "山田です。二重に請求されました。", "高"]],
    ],
)
def test_ingest_refuses_tickets_and_names_the_command(table, rows):
    with pytest.raises(CommandError) as refusal:
        run("ingest", table(rows), "--kind", "official")
    assert "tickets import" in str(refusal.value)


def test_no_server_reads_tickets_unless_the_operator_says_so(table, model, settings):
    with FakeEmbeddings() as embeddings, FakeRerank() as rerank:
        settings.COUNTERFOIL_MODERATION_URL = settings.COUNTERFOIL_CHECKER_URL = f"{model.url}/v1"
        settings.COUNTERFOIL_CHECKER_CHATS = settings.COUNTERFOIL_EMBEDDINGS = settings.COUNTERFOIL_RERANK = (
            True
        )
        settings.COUNTERFOIL_EMBEDDING_URL, settings.COUNTERFOIL_EMBEDDING_MODEL = f"{embeddings.url}/v1", "m"
        settings.COUNTERFOIL_RERANK_URL = f"{rerank.url}/rerank"
        assert imported(table())["failed"] == 0
        assert [*model.requests, *embeddings.requests, *rerank.requests] == []
        imported(table(), "--use-model")
        assert model.calls("faq")
        assert embeddings.requests


def test_a_model_words_the_faq_from_masked_replies(table, model):
    model.reply = as_json(questions=["Do students pay less?"], answer="Students get 20% off.")
    report = imported(table(), "--use-model")
    assert proposals(report)[0] == (3, "Do students pay less?", "Students get 20% off.")
    assert report["answered"] == 1
    assert report["groups"][0]["by_model"]
    [call] = model.calls("faq")
    assert data_in(call)["tickets"][0]["reply"] == OFFER
    assert "Okafor" not in model.everything_seen
    assert "c.example" not in model.everything_seen


@pytest.mark.parametrize(
    "reply",
    [
        Response({}, status=400),
        as_json(questions=[DISCOUNT], answer="Students get 50% off."),
        as_json(questions=[DISCOUNT], answer="Apply at https://elsewhere.example/students"),
    ],
)
def test_a_model_that_fails_or_invents_leaves_staffs_own_words(table, model, reply):
    model.reply = reply
    first = imported(table(), "--use-model")["groups"][0]
    assert (first["answer"], first["by_model"]) == (OFFER, False)


def test_erasing_a_person_takes_their_tickets_and_what_was_proposed_from_them(table):
    rows = [*TICKETS, [6, "Help", "Is there a discount for a student?", "Ken Abe", "ken@b.example", ""]]
    imported(table(rows))
    assert "past ticket" in run("erase", "--author", "Ken@B.example")
    for gone in ("pizza", "ken@b.example", "for a student"):
        assert not tables_holding(gone)
    drain()
    assert TicketGroup.objects.get().answer == OFFER
    assert imported(table(rows))["tickets"] == 4
    newer = [*rows, [7, "Fax", "Is there a fax gateway?", "Di Park", "di@f.example", ""]]
    assert imported(table(newer))["tickets"] == 5
    assert not tables_holding("pizza")


def test_a_ticket_that_is_erased_while_the_model_writes_is_not_kept(table, model, transactional_db):
    def erase_meanwhile(request):
        with closing(connection):
            if Ticket.objects.filter(requester="cy@e.example").exists():
                run("erase", "--author", "cy@e.example")
        return as_json(questions=[each["question"] for each in data_in(request)["tickets"]], answer=OFFER)

    model.reply = erase_meanwhile
    size, questions, answer = proposals(imported(table(), "--use-model"))[0]
    assert (size, DISCOUNT in questions, answer) == (2, True, OFFER)
    assert not tables_holding("discount for students")


@pytest.mark.parametrize("address", ["r&d@e.example", "list=d@e.example", "a/d@e.example"])
def test_a_requester_is_erased_by_their_whole_address_and_by_no_part_of_it(table, address):
    imported(
        table([HEADER, [1, "Help", DISCOUNT, "", address, OFFER], [2, "Group", GROUP, "", "d@e.example", ""]])
    )
    run("erase", "--author", "d@e.example")
    assert Ticket.objects.get().requester == address
    run("erase", "--author", address)
    assert not Ticket.objects.exists()


def test_another_credential_key_brings_no_erased_ticket_back(table, settings):
    imported(table())
    run("erase", "--author", "cy@e.example")

    settings.COUNTERFOIL_CREDENTIAL_KEY = "another key"
    with pytest.raises(CommandError, match="COUNTERFOIL_CREDENTIAL_KEY"):
        imported(table())
    assert not tables_holding("cy@e.example")

    run("erase", "--forget-lost-key")
    imported(table())
    assert tables_holding("cy@e.example")


def test_an_import_is_deleted_as_one(table):
    number = imported(table())["id"]
    assert run("tickets", "list").startswith(f"{number}  tickets.csv  5 tickets")
    run("tickets", "delete", number)
    assert not tables_holding("student")
    assert not TicketImport.objects.exists()
    with pytest.raises(CommandError, match="no such import"):
        run("tickets", "delete", number)


def test_tickets_are_kept_no_longer_than_messages(table, settings):
    settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS = 30
    imported(table())
    CHORES["expire_tickets"]()
    assert Ticket.objects.exists()
    TicketImport.objects.update(created_at=timezone.now() - timedelta(days=31))
    CHORES["expire_tickets"]()
    assert not Ticket.objects.exists()


def upload(client, path, **fields):
    file = SimpleUploadedFile(path.name, path.read_bytes())
    return Form(client, "/admin/tickets/", "import_tickets").send(file=file, **fields)


def test_in_the_desk_a_proposal_answers_only_once_it_is_approved(table, approver):
    started = upload(approver, table())
    page = started.request["PATH_INFO"]
    assert "Asking the questions: 0 / 5" in words(started)
    drain()
    assert "Would be answered today20%" in words(approver.get(page))
    form = select(approver.get(page), "//*[@data-group]//a/@href")[0]
    back = approver.post(form, {**admin_form(approver, form), "_save": "1"}, follow=True)
    assert back.request["PATH_INFO"] == page
    assert len(select(back, "//*[@data-group]")) == 1
    assert OFFER in answer_to(DISCOUNT)["text"]

    act(approver, page, "dismiss_group")
    act(approver, page, "ask_again")
    drain()
    shown = words(approver.get(page))
    assert "No proposal is waiting" in shown
    assert "today80%" in shown

    act(approver, page, "delete_tickets")
    assert not Ticket.objects.exists()
    assert OFFER in answer_to(DISCOUNT)["text"]


def test_who_may_see_tickets_and_send_them_to_a_model(table, agent, approver, administrator):
    assert agent.get("/admin/tickets/").status_code == 403
    assert upload(approver, table(), use_model="on").status_code == 403
    upload(administrator, table(), use_model="on")
    assert TicketImport.objects.get().may_use_models


def test_the_desk_erases_a_person_who_has_only_tickets(table, administrator):
    imported(table())
    page = "/admin/erase/?author=ken@b.example"
    assert "pizza" in words(administrator.get(page))
    act(administrator, page, "erase", understood="on")
    assert not tables_holding("pizza")
