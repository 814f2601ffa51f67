"""Stored vectors and the search among them: in memory, or in PostgreSQL where it has pgvector."""

import random

import pytest
from django.db import connection

from provenance.kinds import Kind
from provenance.models import Embedding, Passage, Source
from provenance.runtime.jobs import CHORES
from provenance.scope import Edition, Selection
from provenance.search import vector_index, vector_matrix
from provenance.search.embeddings import embed_missing
from provenance.search.encoders import fetch_encoder, passage_text
from provenance.search.vectors import nearest
from tests.delivery.at_the_desk import withdraw
from tests.importing import embed, import_page
from tests.provenance.search.pages import add_page, notice
from tests.support import erase_source

# Committed, because an index is only built outside a transaction.
pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("embeddings_server")]

EVERYTHING = Selection(frozenset(Kind))
OFFICIAL = Selection(frozenset([Kind.OFFICIAL]))


def found(question, selection=EVERYTHING, limit=5, also=()):
    cosines = nearest(fetch_encoder(), fetch_encoder().queries([question])[0], selection, limit, also)
    return [Passage.objects.get(pk=pk).text for pk in cosines]


def test_the_nearest_come_first_with_their_cosines():
    choices = random.Random(1)
    texts = [" ".join(f"w{choices.randrange(40)}" for _ in range(6)) for _ in range(80)]
    page = add_page("Words", *texts)
    embed()
    question = fetch_encoder().queries(["w1 w2 w3"])[0]
    cosines = fetch_encoder().passages([passage_text("Words", "", text) for text in texts]) @ question
    expected = sorted(zip(cosines, page.passages.order_by("position"), strict=True), key=lambda x: -x[0])[:5]

    result = nearest(fetch_encoder(), question, EVERYTHING, 5)

    assert list(result) == [passage.pk for _, passage in expected]
    assert list(result.values()) == pytest.approx([cosine for cosine, _ in expected], abs=0.002)


def test_a_crowd_of_nearer_passages_for_another_audience_hides_nothing():
    add_page("Notes", *(f"refund policy {number}" for number in range(2500)), kind=Kind.INTERNAL)
    add_page("Help", "refund requests go to billing", "unrelated words")
    embed()

    assert found("refund policy notes", OFFICIAL) == ["refund requests go to billing", "unrelated words"]


def test_another_version_is_left_out():
    old, _new = add_page("Limits", "the limit is ten"), add_page("Limits", "the limit is now twenty")
    Source.objects.filter(pk=old.pk).update(version="1")
    embed()

    selection = Selection(frozenset(Kind), frozenset([Edition(old.kind, "", "", "1")]))
    assert found("the limit is ten", selection, limit=1) == ["the limit is now twenty"]


def test_a_source_that_becomes_internal_is_hidden_at_once():
    page = add_page("Pay", "salaries are paid monthly")
    embed()
    assert found("salaries", OFFICIAL)

    Source.objects.filter(pk=page.pk).update(kind=Kind.INTERNAL)

    assert found("salaries", OFFICIAL) == []


def test_other_passages_get_their_cosines_if_they_have_a_vector():
    add_page("Help", "backups run nightly", "passwords expire yearly")
    embed()
    add_page("New", "not embedded yet")

    known = list(Passage.objects.values_list("pk", flat=True))
    assert found("backups run", limit=1, also=known) == [
        "backups run nightly",
        "passwords expire yearly",
    ]


def test_a_changed_page_is_embedded_only_where_it_changed(trusted, embeddings_server):
    def store(days):
        text = f"# Help\n\n## Backups\n\nKept for {days} days.\n\n## Passwords\n\nThey expire yearly."
        import_page(url="https://docs.example.com/help", title="Help", text=text)

    store(30)
    embed()
    assert "30" in found("backups kept", limit=1)[0]
    embeddings_server.requests.clear()

    store(60)
    embed()

    assert [text.splitlines()[-1] for text in embeddings_server.texts] == ["Kept for 60 days."]
    assert found("backups kept") == ["Kept for 60 days.", "They expire yearly."]


@pytest.mark.parametrize("remove", [withdraw, erase_source])
def test_vectors_go_with_their_source(pages, remove):
    embed()
    assert "200 members" in found("group members", limit=1)[0]

    remove(Source.objects.get(title="Limits"))

    assert Embedding.objects.count() == len(found("group members")) == len(pages) - 1


def test_passages_added_later_are_embedded_in_the_background_and_found():
    add_page("Help", "backups run nightly")
    embed()
    assert found("passwords expire") == ["backups run nightly"]
    add_page("More", "passwords expire yearly")
    assert notice() == "Passages found by words only until they are embedded: 1."

    CHORES["embed_new_passages"]()

    assert found("passwords expire", limit=1) == ["passwords expire yearly"]
    assert notice() == ""


def test_embedding_reports_progress_and_is_not_repeated():
    add_page("Words", *(f"word {number}" for number in range(40)))
    steps = []

    assert embed_missing(progress=lambda *step: steps.append(step)) == 40
    assert len(steps) > 1
    assert steps[-1] == (40, 40)
    assert embed() == 0


def test_vectors_of_two_models_never_mix(settings, embeddings_server):
    add_page("Help", "backups run nightly")
    embed()
    assert found("backups")

    settings.COUNTERFOIL_EMBEDDING_MODEL, embeddings_server.width = "wider", 64

    assert found("backups") == []
    assert embed() == Embedding.objects.count() == 1
    assert found("backups") == ["backups run nightly"]


def test_with_pgvector_the_server_searches_its_index_and_no_worker_holds_the_vectors(monkeypatch, settings):
    offered = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
    if connection.vendor != "postgresql" or not connection.cursor().execute(offered).fetchone():
        pytest.skip("needs pgvector: python -m scripts.with_postgres --pgvector make test-all")
    settings.COUNTERFOIL_EMBEDDING_MODEL = "with an index of its own"
    monkeypatch.delattr(vector_matrix, "nearest")
    add_page("Help", "backups run nightly", *(f"word {number}" for number in range(100)))
    embed()

    assert found("backups nightly", limit=1) == ["backups run nightly"]

    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_force_next_flush()")
        cursor.execute("SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname ~ 'embedding_near'")
        assert cursor.fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("version", "is_enough"), [("0.8.0.google-3", True), ("0.10.0", True), ("0.7", True), ("0.6.2-1", False)]
)
def test_only_the_leading_numbers_of_pgvectors_version_count(version, is_enough):
    assert vector_index.has_half_precision(version) == is_enough
