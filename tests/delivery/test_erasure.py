import csv
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from tempfile import TemporaryDirectory

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from delivery.models import Attempt, Conversation, Note
from provenance.models import Capture, Source
from provenance.runtime.jobs import CHORES, JOBS
from provenance.search.searcher import IndexSearcher
from receipts.models import Faq, Receipt
from tests.delivery import at_the_desk
from tests.delivery.chatting import GROUP_SIZE, ask, kinds, last, send
from tests.delivery.desk.staff import act, answer, signed_in
from tests.delivery.factories import ConversationFactory
from tests.delivery.public.conftest import qiita, x  # noqa: F401
from tests.delivery.public.replying import ledger, reply, x_link
from tests.fakes.llm import drafted
from tests.fakes.qiita import AUTHOR
from tests.fakes.x import ASKER
from tests.importing import file_of, import_page, import_rows
from tests.processes import wait_for
from tests.receipts.asking import decision
from tests.receipts.teaching import add_faq
from tests.support import run, waits_for_a_lock
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)

URL = "https://docs.example.com/codename"
CODENAME = "What is the internal codename of the release?"


def places_holding(text, vault):
    files = [file for file in vault.rglob("*") if file.is_file()]
    return tables_holding(text) + [
        file for file in files if text.lower() in f"{file}{file.read_text()}".lower()
    ]


def test_an_erased_source_is_in_no_table_and_no_vault_file(pages, tmp_path):
    import_page(
        url=URL, title="Nightjar", text="## Nightjar\n\nThe internal codename of the release is Nightjar."
    )
    chat = ConversationFactory()
    ask(chat, "What is the internal codename of the release?")
    import_page(url=URL, title="Nightjar", text="The internal codename of the release is Nightjar Two.")
    ask(other := ConversationFactory(), GROUP_SIZE)
    run("vault", "export", tmp_path)
    assert "Nightjar" in last(chat).text

    run("erase", "--source", URL)

    assert places_holding("Nightjar", tmp_path) == []
    assert "200 members" in last(other).text
    assert Capture.objects.filter(source__url=URL, erased_at__isnull=False).count() == 2
    assert "as they were written" in run("vault", "verify", tmp_path)
    import_page(url=URL, title="Nightjar", text="Nightjar again.")
    assert tables_holding("Nightjar") == []


def test_an_erased_message_takes_its_drafts_and_quotations_with_it(pages, model, tmp_path):
    chat, agent = ConversationFactory(), signed_in("Agent")
    model.reply = drafted("A Nightjar group holds up to 900 members. [E1]")
    question = ask(chat, f"{GROUP_SIZE} Nightjar group members")
    Note.objects.create(conversation=chat, author=agent.user, text=f"They wrote: {question.text}")
    answer(agent, chat, f"You asked: {question.text}")
    run("vault", "export", tmp_path)
    assert "Would erase" in run("erase", "--message", question.pk, "--dry-run")
    assert tables_holding("Nightjar")

    run("erase", "--message", question.pk)

    assert places_holding("Nightjar", tmp_path) == []
    assert Note.objects.get().text == "They wrote: [erased]"


def test_the_ledger_still_refuses_a_second_reply_to_an_erased_target(qiita):  # noqa: F811
    article = qiita.add_item()
    sent = reply(article["url"])
    run("erase", "--author", AUTHOR["permanent_id"])
    qiita.comments[article["id"]].clear()  # so that only the ledger knows of it
    again = reply(article["url"])
    assert (again["id"], again["state"], qiita.post_calls) == (sent["id"], "verified", 1)
    assert Attempt.objects.get().erased_at


def test_an_erased_chat_message_keeps_its_place_in_the_ledger(pages):
    question = ask(ConversationFactory(), GROUP_SIZE)
    before = [(each["id"], each["account"], each["target"], each["state"]) for each in ledger()]
    run("erase", "--message", question.pk)
    assert [(each["id"], each["account"], each["target"], each["state"]) for each in ledger()] == before != []


def test_erasing_an_author_removes_all_that_they_wrote_and_nobody_elses(pages, tmp_path):
    theirs = ConversationFactory(asker_id="u-7", asker_name="Nightjar", contact_email="nightjar@example.com")
    ask(theirs, "Is Nightjar supported?")
    answer(signed_in("Agent"), theirs, "Hello, Nightjar.")
    ask(other := ConversationFactory(), GROUP_SIZE)
    run("vault", "export", tmp_path)

    run("erase", "--author", "u-7")

    assert places_holding("Nightjar", tmp_path) == []
    assert kinds(other) == ["user", "ai"]
    assert tables_holding(GROUP_SIZE)


def test_an_id_that_two_channels_share_erases_nobody_until_the_channel_is_named(qiita, x):  # noqa: F811
    reply(x_link(x.add_post("@example_bot said on x", ASKER)), account="x")
    reply(qiita.add_item("said on qiita", user=AUTHOR | {"permanent_id": int(ASKER)})["url"])
    with pytest.raises(CommandError, match=f"{ASKER} on qiita, {ASKER} on x"):
        run("erase", "--author", ASKER)
    run("erase", "--author", ASKER, "--channel", "x")
    assert (tables_holding("said on x"), Capture.objects.filter(text__contains="said on qiita").count()) == (
        [],
        1,
    )


def test_a_link_that_a_receipt_cited_names_its_page_once_the_page_is_withdrawn(pages):
    import_page(url=URL, title="Codename", text="## Release codename\n\nThe release codename is Nightjar.")
    (cited,) = decision("What is the release codename?")["receipt"]["evidence"]
    at_the_desk.withdraw(Source.objects.get(url=URL))

    run("erase", "--source", cited["url"])

    assert ("#" in cited["url"], tables_holding("Nightjar")) == (True, [])


@pytest.mark.parametrize("link", [f"{URL}#nightjar", f"{URL}/", f"{URL}/#nightjar", f"{URL}#返金"])
def test_a_page_is_erased_by_its_link_as_it_is_cited_or_copied(link):
    import_page(url=URL, title="Codename", text="## Nightjar\n\nIt is Nightjar.\n\n## 返金\n\nできます。")
    run("erase", "--source", link)
    assert tables_holding("Nightjar") == []


@pytest.mark.parametrize("end", ["#返金", "#%E8%BF%94%E9%87%91", "/#返金"])
def test_a_link_to_one_of_a_pages_rows_erases_no_other_row(end):
    import_rows(
        file_of(URL),
        [
            {"url": f"{URL}#返金", "title": "Refunds", "text": "Ask Nightjar for a refund."},
            {"url": f"{URL}#shipping", "title": "Shipping", "text": "Parcels leave from Osprey."},
        ],
    )
    with pytest.raises(CommandError, match="Nothing matches"):
        run("erase", "--source", f"{URL}#shiping")
    run("erase", "--source", URL + end)
    assert (tables_holding("Nightjar"), bool(tables_holding("Osprey"))) == ([], True)


@pytest.mark.parametrize("link", ["https://docs.example.com/absent", f"{URL}#/absent", f"{URL}#comment-7"])
def test_erasing_what_does_not_exist_is_an_error(link):
    import_page(url=URL, title="Codename", text="The codename is Nightjar.")
    with pytest.raises(CommandError, match="Nothing matches"):
        run("erase", "--source", link)


def test_retention_erases_only_what_is_past_its_period(pages, settings):
    ask(ConversationFactory(), "Is Nightjar supported?")
    import_page(url=URL, title="Codename", text="It was Kestrel.")
    import_page(url=URL, title="Codename", text="It is Osprey.")
    long_ago = timezone.now() - timedelta(days=31)
    Capture.objects.update(observed_at=long_ago, last_seen_at=long_ago)
    Receipt.objects.update(created_at=long_ago)
    run("ask", "Is Plover supported?", "--purpose", "product_spec")
    CHORES["expire_captures"]()
    CHORES["expire_receipts"]()
    assert tables_holding("Nightjar")

    for what in ("MESSAGE", "RECEIPT", "OLD_CAPTURE"):
        setattr(settings, f"COUNTERFOIL_RETAIN_{what}_DAYS", 30)
    CHORES["expire_captures"]()
    CHORES["expire_receipts"]()

    kept = [word for word in ("Nightjar", "Kestrel", "Osprey", "Plover") if tables_holding(word)]
    assert kept == ["Osprey", "Plover"]


def test_retention_takes_what_staff_wrote_and_the_askers_details_too(pages, settings):
    chat, agent = (
        ConversationFactory(asker_name="Nightjar", contact_email="nightjar@example.com"),
        signed_in("Agent"),
    )
    answer(agent, chat, "Hello, Nightjar.")
    Note.objects.create(conversation=chat, author=agent.user, text="Nightjar is new.")
    long_ago = timezone.now() - timedelta(days=31)
    Attempt.objects.update(created_at=long_ago)
    Note.objects.update(created_at=long_ago)
    Conversation.objects.update(updated_at=long_ago)
    settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS = 30
    CHORES["expire_conversations"]()
    assert tables_holding("Nightjar") == []


def test_an_author_can_be_erased_after_their_only_message_was(pages):
    chat = ConversationFactory(asker_id="u-7", asker_name="Nightjar")
    run("erase", "--message", ask(chat, GROUP_SIZE).pk)
    run("erase", "--author", "u-7")
    assert tables_holding("Nightjar") == []


def test_an_erased_staff_reply_leaves_the_questions_that_were_read_against_it(pages, model):
    chat, agent = ConversationFactory(), signed_in("Agent")
    model.reply = drafted("A group holds up to 200 members. [E1]")
    ask(chat, GROUP_SIZE)
    answer(agent, chat, "Do you mean the group Nightjar?")
    theirs = last(chat)
    act(agent, chat, "hand_back")
    model.reply = drafted("The group Nightjar holds up to 200 members. [E1]")
    ask(chat, f"Yes. {GROUP_SIZE}")
    assert "receipts_draftrecord" in tables_holding("Nightjar")
    run("erase", "--message", theirs.pk)
    assert tables_holding("Nightjar") == []


class SearcherThatErasesTheQuestion:
    def search(self, question, *, kinds, limit):
        run("erase", "--author", ASKER)
        return []


def test_a_question_that_was_erased_meanwhile_is_not_kept_in_its_receipt(x, settings):  # noqa: F811
    settings.COUNTERFOIL_SEARCHER = f"{__name__}.SearcherThatErasesTheQuestion"
    reply(x_link(x.add_post("@example_bot Is Nightjar supported?")), account="x", text=None)
    assert (tables_holding("Nightjar"), Receipt.objects.count()) == ([], 1)


class OvertakenSearcher:
    def search(self, question, *, kinds, limit):
        hits = IndexSearcher().search(question, kinds=kinds, limit=limit)
        run("erase", "--source", URL)
        return hits


def test_a_page_that_was_erased_after_the_search_is_not_copied_into_a_receipt(pages, settings):
    import_page(url=URL, title="Codename", text="The internal codename of the release is Nightjar.")
    settings.COUNTERFOIL_SEARCHER = f"{__name__}.OvertakenSearcher"
    ask(chat := ConversationFactory(), CODENAME)
    assert tables_holding("Nightjar") == []
    assert kinds(chat) == ["user", "system"]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.parametrize(
    "paused_at",
    ["INSERT INTO receipts_receipt ", 'UPDATE delivery_conversation SET "due_at" = %s, "language"'],
)
def test_erasing_a_page_while_an_answer_from_it_is_stored_leaves_no_copy(pages, paused_at):
    import_page(url=URL, title="Codename", text="The internal codename of the release is Nightjar.")
    ask(chat := ConversationFactory(), CODENAME)
    send(chat, CODENAME)
    erasing = []

    def erase():
        with closing(connection):
            run("erase", "--source", URL)

    def pause(execute, sql, *rest):
        if sql.startswith(paused_at) and not erasing:
            erasing.append(threads.submit(erase))
            wait_for(lambda: erasing[0].done() or waits_for_a_lock(), "the erasure to end, or to wait")
        return execute(sql, *rest)

    with ThreadPoolExecutor(1) as threads, connection.execute_wrapper(pause):
        JOBS["answer_conversation"](chat.pk)
    erasing[0].result()
    assert tables_holding("Nightjar") == []


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.parametrize("text", ["It is Nightjar.", "It is Nightjar Two."], ids=["unchanged", "changed"])
def test_importing_and_erasing_one_page_at_once_both_finish(pages, text):
    import_page(url=URL, title="Codename", text="It is Nightjar.")
    erasing = []

    def erase():
        with closing(connection):
            run("erase", "--source", URL)

    def pause(execute, sql, *rest):
        """Once the import has written its first row, the erasure runs into it."""
        result = execute(sql, *rest)
        if sql.startswith("UPDATE") and not erasing:
            erasing.append(threads.submit(erase))
            wait_for(lambda: erasing[0].done() or waits_for_a_lock(), "the erasure to end, or to wait")
        return result

    with ThreadPoolExecutor(1) as threads, connection.execute_wrapper(pause):
        import_page(url=URL, title="Codename", text=text)
    erasing[0].result()
    assert tables_holding("Nightjar") == []


def approved_faq(question, answer="Use the account page."):
    """Not in the desk, which refuses a masked address."""
    with TemporaryDirectory() as folder:
        with open(table := f"{folder}/faq.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("Question", "Answer"), (question, answer)])
        run("faq", "import", table)
    return Faq.objects.get(question=question)


def test_words_that_staff_pasted_go_from_notes_faqs_and_the_vault(pages, tmp_path):
    older = approved_faq("How do I close my account?")
    chat, agent = ConversationFactory(asker_id="u-7"), signed_in("Agent")
    question = ask(chat, "I am Nightjar, at nightjar@example.com.\nHow do I close my account?")
    pasted = question.text.replace("\n", "\r\n> ")
    Note.objects.create(conversation=chat, author=agent.user, text=f"> {pasted}\r\nAsk billing.")
    copied = approved_faq("I am Nightjar, at •••. How can I leave?")
    reworded = add_faq("Can I leave?\nI am Nightjar, at nightjar@example.com.", "Use the account page.")
    run("vault", "export", tmp_path)

    listed = run("erase", "--message", question.pk, "--dry-run")
    assert [faq for faq in (older, copied, reworded) if f"faq {faq.pk}\n" in listed] == [copied, reworded]
    assert Faq.objects.count() == 3
    run("erase", "--message", question.pk)

    assert places_holding("Nightjar", tmp_path) == []
    assert Note.objects.get().text == "> [erased]\r\nAsk billing."
    assert [faq.question for faq in Faq.objects.order_by("pk")] == [older.question, "Can I leave?"]


def test_an_faq_that_repeats_an_erased_reply_is_named(pages):
    ask(chat := ConversationFactory(asker_id="u-7"), "Is Nightjar supported?")
    answer(signed_in("Agent"), chat, "It is supported on every plan.")
    faq = approved_faq("Which plans have it?", last(chat).text)
    assert f"faq {faq.pk} stays" in run("erase", "--author", "u-7")


def test_retention_leaves_an_faq_alone(pages, settings):
    ask(ConversationFactory(), "How do I close my account?")
    approved_faq("How do I close my account?")
    Capture.objects.exclude(message=None).update(observed_at=timezone.now() - timedelta(days=31))
    settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS = 30
    CHORES["expire_captures"]()
    assert Faq.objects.exists()


def test_quoted_answers_to_later_questions_stay(pages):
    chat = ConversationFactory()
    first = ask(chat, GROUP_SIZE)
    reply = last(chat)
    ask(chat, "How many members can one group hold, please?")
    run("erase", "--message", first.pk)
    reply.attempt.refresh_from_db()
    assert reply.text == ""
    assert "200 members" in last(chat).text
    assert tables_holding(GROUP_SIZE) == []
