"""What one question costs the database, from its POST to the poll that delivers the answer."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from provenance.runtime.jobs import JOBS, drain
from tests.delivery.web.api.visitor import EXPORTS, GROUPS, PIZZA, Visitor
from tests.importing import import_page
from tests.provenance.search.conftest import embeddings_server  # noqa: F401


@pytest.mark.django_db(transaction=True)  # so that every BEGIN and COMMIT is real, and counts
def test_a_chat_question_takes_at_most_85_statements(embeddings_server, pages):  # noqa: F811
    # More than one page is evidence, as it mostly is.
    import_page(
        url="https://docs.example.com/groups", title="Groups", text="A group holds up to 200 members."
    )
    drain()
    Visitor().ask(EXPORTS)  # loads the vectors
    visitor = Visitor()
    statements = []

    def counted(step):
        with CaptureQueriesContext(connection) as queries:
            result = step()
        statements.extend(query["sql"] for query in queries)
        return result

    question = counted(lambda: visitor.send(GROUPS, **{"Idempotency-Key": "k"})).json()
    counted(lambda: JOBS["answer_conversation"](visitor.id))
    [answer] = counted(lambda: visitor.messages(f"?after={question['id']}"))

    assert "200 members" in answer["text"]
    assert [each for each in statements if "provenance_embedding" in each]
    assert statements.count("COMMIT") == 3
    assert len(statements) <= 85, "\n".join(each[:100] for each in statements)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts the steps of SQLite's engine.")
@pytest.mark.parametrize("question", [GROUPS, PIZZA], ids=["answer", "handoff"])
@pytest.mark.slow
def test_a_question_costs_no_more_as_history_grows(pages, question):
    def steps_to_ask():
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        try:
            Visitor().ask(question)
        finally:
            connection.connection.set_progress_handler(None, 0)
        return len(steps)

    others = 40
    Visitor().ask(question)
    early = steps_to_ask()
    for _ in range(others):
        Visitor().ask(question)

    assert steps_to_ask() < early + others
