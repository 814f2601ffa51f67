"""Answering while an import holds its pages. Only PostgreSQL lets the two write at once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection, transaction

from delivery.models import Conversation
from provenance.runtime.jobs import JOBS
from receipts.models import Purpose
from tests.delivery.web.api.visitor import Visitor
from tests.importing import import_page
from tests.processes import wait_for
from tests.support import waits_for_a_lock

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time"),
]

URL = "https://docs.example.com/backups"


def test_suggestions_that_wait_for_an_import_leave_it_their_conversation(trusted):
    """An import locks a conversation to hold a queued answer, so the two would deadlock."""
    Purpose.objects.update(min_relevance=1)
    import_page(url=URL, title="Backups", text="Backups are kept for 30 days.")
    visitor = Visitor()
    visitor.send("How long are backups kept?")

    def answer():
        with closing(connection):
            JOBS["answer_conversation"](visitor.id)

    with ThreadPoolExecutor(1) as threads, transaction.atomic():
        import_page(url=URL, title="Backups", text="Backups are kept for 30 days.\n\nThey are encrypted.")
        answering = threads.submit(answer)
        wait_for(waits_for_a_lock, "the receipt to wait for the import")
        Conversation.objects.select_for_update(no_key=True, nowait=True).get(pk=visitor.id)
    answering.result()
    assert visitor.messages()[-1]["notice"] == "suggestions"
