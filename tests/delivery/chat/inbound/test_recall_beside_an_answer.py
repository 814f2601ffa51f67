"""A page changes while a conversation that has a queued answer from it is being written to."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection, transaction

from delivery.models import Attempt, Conversation
from provenance.runtime.jobs import drain
from tests.delivery.chat.inbound.places import GROUP_SIZE
from tests.fixtures import PAGES
from tests.importing import import_page

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time"),
]

URL = "https://docs.example.com/limits"


def test_an_import_waits_for_no_conversation_and_the_outdated_answer_still_stays_in(slack):
    """Whoever holds the conversation may be waiting for the import's excerpts, so the two would deadlock."""
    slack.queue(GROUP_SIZE)
    drain(["draft"])
    assert Attempt.objects.get(kind="ai").state == "reserved"
    title, text = PAGES[URL]

    def change_the_page():
        with closing(connection):
            import_page(url=URL, title=title, text=text.replace("200", "50"))

    with ThreadPoolExecutor(1) as threads, transaction.atomic():
        Conversation.objects.select_for_update(no_key=True).get()
        threads.submit(change_the_page).result(timeout=30)
    drain()
    answer = Attempt.objects.get(kind="ai")
    assert (answer.state, answer.reason) == ("held", "evidence_changed")
    assert "ai" not in slack.kinds
