"""Erasure goes a batch at a time: what it costs, how it is previewed, and how it ends when it is cut off."""

import random
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from delivery.models import Attempt, Message, Note
from provenance.models import Capture, Erasure, Passage, Source
from provenance.runtime.jobs import CHORES, drain
from receipts.models import Faq, Receipt
from tests.delivery.chatting import GROUP_SIZE, REFUND, ask
from tests.delivery.desk.staff import Form, act, answer, signed_in, words
from tests.delivery.factories import ConversationFactory
from tests.delivery.test_erasure import CODENAME, URL
from tests.importing import import_page
from tests.receipts.teaching import add_faq
from tests.support import run
from tests.tables import tables_holding

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("pages")]
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="It looks into SQLite's engine.")


@pytest.fixture
def asker(pages):
    import_page(url=URL, title="Codename", text="The internal codename of the release is Nightjar.")
    ask(chat := ConversationFactory(asker_id="u-7", asker_name="Plover"), CODENAME)
    answer(signed_in("Agent"), chat, "Hello, Plover.")


def let_time_pass():
    Erasure.objects.update(due_at=timezone.now())
    drain()


def cut_off(*arguments, in_batch):
    batches = []

    def stop(execute, sql, *rest):
        batches.extend([sql] * sql.startswith('DELETE FROM "provenance_erasurebatch"'))
        if len(batches) == in_batch:
            raise KeyboardInterrupt
        return execute(sql, *rest)

    with pytest.raises(CommandError, match="Interrupted"), connection.execute_wrapper(stop):
        run("erase", *arguments)


@pytest.mark.parametrize("in_batch", [1, 2])
@pytest.mark.parametrize(("what", "word"), [(f"--source={URL}", "Nightjar"), ("--author=u-7", "Plover")])
@pytest.mark.parametrize("is_run_again", [False, True])
def test_an_interrupted_erasure_is_finished_by_a_worker_or_a_second_run(
    asker, what, word, in_batch, is_run_again
):
    cut_off(what, in_batch=in_batch)
    assert tables_holding(word)
    run("erase", what) if is_run_again else let_time_pass()
    assert (tables_holding(word), Erasure.objects.count()) == ([], 0)


def test_the_desk_leaves_a_long_erasure_to_a_worker_and_says_so(asker, monkeypatch):
    monkeypatch.setattr("delivery.desk.screens.erasing.SECONDS_ON_SCREEN", 0)
    form = Form(signed_in("Administrator"), f"/admin/erase/?address={URL}", "erase")
    ask(ConversationFactory(), CODENAME)  # A page that is in use can still be confirmed.
    assert "still under way: 1" in words(form.send(understood="on"))
    drain()
    assert tables_holding("Nightjar") == []


@pytest.mark.parametrize("what", [f"--source={URL}", "--author=u-7"])
def test_a_preview_only_reads(asker, what):
    with CaptureQueriesContext(connection) as queries:
        run("erase", what, "--dry-run")
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def standing():
    """The rows that hold text, each with the line by which `erase` names it."""
    sources = Source.objects.filter(erased_at=None).exclude(role="faq")
    return {
        *((f"source {each.key}", "") for each in sources),
        *((f"delivery {each.pk}", each.text) for each in Attempt.objects.exclude(text="")),
        *((f"note {each.pk}", each.text) for each in Note.objects.all()),
        *((f"faq {each.pk}", each.question) for each in Faq.objects.all()),
    }


@pytest.mark.parametrize("seed", range(4))
def test_the_preview_lists_exactly_what_goes(pages, seed):
    chance, agent = random.Random(seed), signed_in("Agent")
    chats = [ConversationFactory(asker_id=f"u-{number % 3}") for number in range(4)]
    for number in range(12):
        chat = chance.choice(chats)
        text = ask(chat, chance.choice([GROUP_SIZE, REFUND, f"Is lane number {number} served today?"])).text
        if chance.random() < 0.5:
            Note.objects.create(
                conversation=chat, author=agent.user, text=f"{chance.choice([text, ''])} Odd."
            )
            answer(agent, chat, chance.choice([f"You asked: {text}", "Yes."]))
            act(agent, chat, "hand_back")
        if chance.random() < 0.3:
            faq = add_faq(chance.choice([text, f"Which lanes?\n{text}"]), "Use the account page.")
            faq.sources.add(chance.choice(list(pages.values())))
    with_drafts = Receipt.objects.filter(erased_at=None)
    for _ in range(10):
        what = chance.choice(
            [
                f"--message={chance.choice(Message.objects.all()).pk}",
                f"--author={chance.choice(chats).pk}",
                f"--source={chance.choice(list(pages))}",
                f"--receipt={chance.choice(Receipt.objects.order_by('created_at')).pk}",
            ]
        )
        listed, before, drafts = run("erase", what, "--dry-run"), standing(), with_drafts.count()
        run("erase", what)
        gone = sorted(line for line, _text in before - standing())
        assert sorted(re.findall(r"^(?:source|delivery|note|faq) \S+$", listed, re.MULTILINE)) == gone
        assert f"receipts that lose their draft: {drafts - with_drafts.count()}\n" in listed


def test_a_long_document_loses_its_passages_in_turns():
    import_page(
        url=URL, title="Log", text="\n\n".join(f"## {each}\n\nNightjar {each}." for each in range(600))
    )
    cut_off(f"--source={URL}", in_batch=3)
    assert Passage.objects.filter(source__url=URL).count() == 100
    let_time_pass()
    assert tables_holding("Nightjar") == []


def engine_steps(work):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        work()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(steps)


@on_sqlite
def test_an_erasure_costs_no_more_as_history_grows():
    desk = signed_in("Administrator")

    def costs(name):
        page = import_page(url=f"{URL}/{name}", title=name, text=f"The {name} nests in spring.")
        chat = ConversationFactory(contact_email=f"{name}@example.com")
        ask(chat, f"When does the {name} nest?")
        question = ask(chat, "Which pizza is best?")
        # The person is given by id, because the search for a typed address has to read every message.
        targets = (f"source={page.pk}", f"message={question.pk}", f"author={chat.pk}")
        return [
            engine_steps(lambda what=what: act(desk, f"/admin/erase/?{what}", "erase", understood="on"))
            for what in targets
        ]

    # Less than a step for each conversation. Looking for copies costs a little for each document.
    early, others = costs("kestrel"), 300
    for number in range(others):
        ask(ConversationFactory(asker_id=number), [GROUP_SIZE, "Which pizza is best?"][number % 2])
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 50 members.")
    assert [
        late - first for first, late in zip(early, costs("osprey"), strict=True) if late > first + others
    ] == []


def test_retention_takes_the_same_few_queries_for_many_messages_as_for_one(settings):
    settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS = settings.COUNTERFOIL_RETAIN_RECEIPT_DAYS = 30

    def queries_for(messages):
        for _ in range(messages):
            ask(ConversationFactory(), GROUP_SIZE)
        Capture.objects.update(observed_at=timezone.now() - timedelta(days=31))
        Receipt.objects.update(created_at=timezone.now() - timedelta(days=31))
        with CaptureQueriesContext(connection) as queries:
            CHORES["expire_captures"](), CHORES["expire_receipts"](), CHORES["expire_conversations"]()
        assert tables_holding(GROUP_SIZE) == []
        return len(queries)

    assert queries_for(1) == queries_for(5)


@on_sqlite
def test_a_long_reader_holds_nobody_up_and_the_log_is_emptied_after_it(asker):
    database = Path(connection.settings_dict["NAME"])
    with closing(sqlite3.connect(database)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM provenance_source").fetchone()
        run("erase", "--source", URL)
    assert Erasure.objects.exists()
    let_time_pass()
    # Read by another process, because closing a file would drop this one's locks on it.
    files = [database, f"{database}-wal"]
    assert subprocess.run(["grep", "-l", "release is Nightjar", *files], capture_output=True).returncode == 1
