import sys

import pytest

from provenance.kinds import Kind, visible_kinds
from provenance.models import Embedding
from provenance.runtime import local_models
from provenance.runtime.errors import Refused
from provenance.search.embeddings import embed_missing, embed_new_passages
from provenance.search.index import remove_passages
from tests.provenance.search.pages import add_page, relevant
from tests.support import unavailable

pytestmark = [pytest.mark.slow, pytest.mark.django_db]


@pytest.fixture
def pages():
    return [
        add_page("Backups", "Backups are taken every night and are kept for 35 days."),
        add_page("Signing in", "To reset a password, choose Forgot password on the sign-in page."),
        add_page("Salaries", "Support engineers are paid on the 25th of each month.", kind=Kind.INTERNAL),
    ]


@pytest.fixture
def models_on(pages, settings):
    """Switched on after the pages were ingested."""
    try:
        local_models.fetch(settings.COUNTERFOIL_RERANK_MODEL)
        local_models.fetch(local_models.MULTILINGUAL_ENCODER)
    except Refused as refusal:
        unavailable(str(refusal))
    settings.COUNTERFOIL_MODELS = settings.COUNTERFOIL_EMBEDDINGS = True
    embed_missing()


def test_a_japanese_question_finds_an_english_page(models_on):
    assert [hit.title for hit in relevant("バックアップは何日間保存されますか？")] == ["Backups"]


def test_a_question_in_the_page_s_own_words_still_finds_it(models_on):
    assert [hit.title for hit in relevant("How do I reset my password?")] == ["Signing in"]


@pytest.mark.parametrize("question", ["What is the best pizza topping?", "おすすめのピザは？"])
def test_the_nearest_page_is_not_taken_for_an_answer(models_on, question):
    assert relevant(question) == []


def test_search_by_meaning_keeps_to_the_audience(models_on):
    question = "サポートエンジニアの給料日はいつですか？"

    assert [hit.title for hit in relevant(question)] == ["Salaries"]
    assert relevant(question, kinds=visible_kinds("customer")) == []


def test_vectors_are_made_in_the_background_and_go_with_their_passage(models_on, pages):
    embed_new_passages()
    assert Embedding.objects.count() == 3

    remove_passages([pages[0].pk])

    assert Embedding.objects.count() == 2
    assert relevant("バックアップは何日間保存されますか？") == []


def test_the_background_work_does_nothing_without_models(pages):
    embed_new_passages()

    assert not Embedding.objects.exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)

    with pytest.raises(Refused, match=r"counterfoil\[models\]"):
        local_models.fetch("any-model")
