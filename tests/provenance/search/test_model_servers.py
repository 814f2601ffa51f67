import math

import pytest

from delivery.channels.testing.server import RESET, Response
from provenance.models import Embedding
from provenance.search import model_servers
from provenance.search.encoders import encoder_for
from provenance.search.rerank import reranker_for
from tests.fakes.model_servers import KEY, FakeRerank
from tests.importing import embed
from tests.provenance.search.pages import add_page, notice, relevant

pytestmark = pytest.mark.django_db

BAD_REPLIES = [RESET, Response(status=429), Response(status=500), Response("<html>"), Response({"data": []})]


@pytest.fixture(autouse=True)
def backups():
    yield add_page("Backups", "Backups are taken every night and are kept for 35 days.")
    model_servers._failed_at.clear()  # a later server may get the same port


@pytest.fixture(autouse=True)
def waited(monkeypatch):
    waits = []
    monkeypatch.setattr(model_servers, "sleep", waits.append)
    return waits


@pytest.fixture
def rerank_server(settings):
    with FakeRerank() as fake:
        settings.COUNTERFOIL_RERANK_URL, settings.COUNTERFOIL_RERANK_KEY = f"{fake.url}/v2/rerank", KEY
        settings.COUNTERFOIL_RERANK = True
        yield fake


def test_questions_and_passages_get_their_own_prefixes(embeddings_server, settings):
    assert embed() == 1
    [unprefixed] = embeddings_server.texts
    embeddings_server.requests.clear()
    settings.COUNTERFOIL_EMBEDDING_QUERY_PREFIX = "query:"
    settings.COUNTERFOIL_EMBEDDING_PASSAGE_PREFIX = "passage:"

    assert embed() == 1  # the earlier vector no longer counts
    relevant("一つ目")

    assert embeddings_server.texts[:2] == [f"passage: {unprefixed}", "query: 一つ目"]


def test_a_question_is_embedded_once_while_it_is_recent(embeddings_server):
    model = encoder_for("a")
    first = model.queries(["one", "two", "one"])
    expected = first[[1, 0]].tolist()
    first *= 0  # what a caller does with its vectors reaches no other

    assert model.queries(["two", "one", "three"])[:2].tolist() == expected
    assert embeddings_server.texts == ["one", "two", "three"]

    model.queries([str(number) for number in range(5000)])
    model.queries(["one"])
    assert embeddings_server.texts[-1] == "one"


def test_a_passage_too_long_for_the_server_is_shortened_and_holds_up_no_other(embeddings_server):
    embeddings_server.longest = 300
    add_page("Long", "many words " * 500, "few words")

    assert embed() == 3
    assert notice() == ""


@pytest.mark.parametrize(
    "reply", [*BAD_REPLIES, *(Response({"data": [{"index": 0, "embedding": x}]}) for x in ([0, 0], "x", []))]
)
def test_a_failed_embeddings_server_is_reported_and_the_work_is_taken_up_later(embeddings_server, reply):
    embeddings_server.reply = reply

    assert embed() == 0
    assert notice().startswith("Search uses words only. The embeddings server cannot be used")
    assert not Embedding.objects.exists()

    embeddings_server.reply = None
    assert embed() == 1
    assert notice() == ""


def test_after_a_failure_questions_leave_the_server_alone_and_are_answered(embeddings_server, caplog):
    embed()
    embeddings_server.requests.clear()
    embeddings_server.reply = Response(status=503)
    relevant("When are backups taken?")
    assert len(embeddings_server.requests) == 1

    assert [hit.title for hit in relevant("How long are backups kept?")] == ["Backups"]
    assert len(embeddings_server.requests) == 1
    assert "status 503" in caplog.text
    assert KEY not in caplog.text + notice()


@pytest.mark.parametrize("unnumbered", [[0], [0, 1, 2]])
def test_vectors_without_an_index_still_find_their_texts(embeddings_server, unnumbered):
    texts = ["one", "two", "three"]
    expected = encoder_for("a").passages(texts).tolist()
    embeddings_server.unnumbered = unnumbered

    assert encoder_for("a").passages(texts).tolist() == expected


def test_an_import_waits_for_a_busy_server_and_a_question_does_not(embeddings_server, waited):
    embeddings_server.busy_for = 3
    assert (embed(), notice(), waited) == (1, "", [3, 3, 4])

    embeddings_server.busy_for = 99
    assert relevant("How long are backups kept?")
    assert (len(waited), "status 429" in notice()) == (3, True)


def test_a_server_needs_the_name_of_its_model(embeddings_server, settings):
    settings.COUNTERFOIL_EMBEDDING_MODEL = ""

    assert (embed(), embeddings_server.requests) == (0, [])
    assert "COUNTERFOIL_EMBEDDING_MODEL must name" in notice()


@pytest.mark.parametrize("api", ["cohere", "llama.cpp", "tei"])
def test_each_rerank_api_gives_log_odds_in_the_order_of_the_texts(rerank_server, settings, api):
    settings.COUNTERFOIL_RERANK_API = rerank_server.api = api

    assert reranker_for("a").log_odds("a b c", ["x", "a b c", "a"]) == pytest.approx([-1, 2, 0])
    assert rerank_server.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_a_negative_cosine_is_an_unrelated_text(rerank_server):
    rerank_server.scale = lambda score: score * 0.4

    unrelated, related = reranker_for("a").log_odds("a b c", ["x", "a b c"])

    assert (unrelated < -10, related) == (True, pytest.approx(math.log(4)))


@pytest.mark.parametrize("scale", [None, lambda score: 1 / (1 + math.exp(-score))])
def test_llama_cpp_may_give_chances_or_logits_that_look_like_them(rerank_server, settings, scale):
    settings.COUNTERFOIL_RERANK_API = rerank_server.api = "llama.cpp"
    rerank_server.scale = scale

    assert reranker_for("a").log_odds("a b c", ["a", "a b"]) == pytest.approx([0, 1])


def test_reranking_can_be_switched_off(rerank_server, settings):
    settings.COUNTERFOIL_RERANK = False

    assert relevant("How long are backups kept?")
    assert not rerank_server.requests


def test_logits_are_not_taken_for_chances(rerank_server):
    rerank_server.api = "llama.cpp"

    assert relevant("How long are backups kept?")
    assert "COUNTERFOIL_RERANK_API" in notice()


@pytest.mark.parametrize("reply", BAD_REPLIES)
def test_a_failed_rerank_server_is_reported_and_left_alone(rerank_server, reply):
    rerank_server.reply = reply

    assert relevant("How long are backups kept?")
    assert relevant("When are backups taken?")

    assert len(rerank_server.requests) == 1
    assert notice().startswith("Search does not rerank. The rerank server cannot be used")
