"""The real models side by side: one for English sources, and one for the others."""

from importlib import import_module

import pytest
from django.apps import apps

from provenance.kinds import Kind
from provenance.models import Embedding, Passage
from provenance.runtime import local_models
from provenance.scope import Selection
from provenance.search import vectors
from provenance.search.encoders import encoder_for, encoders_reading, fetch_encoder
from provenance.search.languages import has_sources
from provenance.search.local_encoder import RECIPE_FILES
from provenance.search.rerank import reranker_for
from provenance.search.searcher import IndexSearcher
from tests.delivery.chatting import send
from tests.delivery.factories import ConversationFactory
from tests.importing import embed, import_page
from tests.provenance.search.pages import add_page, notice
from tests.receipts.teaching import add_faq

# Committed, because pgvector's indexes are only built outside a transaction.
pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("meaning")]

ENGLISH = "Backups are kept for 35 days."
JAPANESE = "請求書は管理画面の「お支払い」からダウンロードできます。"
SPANISH = "El precio del desayuno en el hotel es de 11 euros por persona."
KOREAN = "주차장은 건물 지하 2층에 있습니다."


def nearest_by_model(question, kinds=Kind):
    return [
        Passage.objects.get(pk=pk).text
        for model in encoders_reading(question)
        for pk in vectors.nearest(model, model.queries([question])[0], Selection(frozenset(kinds)), 1)
    ]


def add_pages(*texts):
    return [add_page("", text) for text in texts]


def test_each_source_is_read_by_the_model_for_its_language():
    add_pages(ENGLISH, JAPANESE, SPANISH, KOREAN)
    assert embed() == 4

    assert nearest_by_model("領収証はどこで手に入りますか") == [JAPANESE]
    assert nearest_by_model("¿Cuánto cuesta desayunar?") == [SPANISH]
    assert nearest_by_model("Where can I leave my car?") == [ENGLISH, KOREAN]
    assert nearest_by_model("領収証はどこで手に入りますか", [Kind.COMMUNITY]) == []
    assert [encoder_for(text).multilingual for text in (ENGLISH, SPANISH)] == [False, True]
    assert (embed(), notice()) == (0, "")


def test_a_model_without_vectors_reads_no_question():
    add_pages(ENGLISH)
    embed()

    assert nearest_by_model("How long do you keep my data?") == [ENGLISH]
    assert encoders_reading("データの保管期間は？") == []


def test_a_page_that_is_translated_changes_its_model(trusted):
    for text in (ENGLISH, JAPANESE):
        import_page(url="https://docs.example.com/page", title="FAQ", text=text)
        embed()

        assert nearest_by_model("Where are my invoices?") == [text]


def test_an_faq_counts_as_a_source_and_a_message_does_not():
    send(ConversationFactory(), JAPANESE)
    embed()
    assert not has_sources(english=False)

    add_faq("請求書はどこですか？", JAPANESE)
    embed()
    assert has_sources(english=False)


def test_an_upgrade_keeps_english_vectors_and_replaces_the_rest():
    add_page("Backups", *[ENGLISH] * 9, "保管")
    add_pages(JAPANESE, SPANISH)
    model = fetch_encoder()
    vector = model.passages([ENGLISH])[0]
    vectors.store(
        model.name, {each.pk: vector if each.text.isascii() else None for each in Passage.objects.all()}
    )

    import_module("provenance.migrations.0013_languages").forget_unread(apps, None)

    assert model.name == "all-MiniLM-L6-v2@1c62f97ea47e"  # what earlier releases stored
    assert embed() == 3
    assert not Embedding.objects.filter(vector=b"").exists()


def test_the_multilingual_model_agrees_with_its_publisher_s():
    texts = [
        "請求書はどこで確認できますか？",
        "Invoices are under Billing.",
        "バックアップは35日間保管されます。" * 30,
    ]

    first, *others = fetch_encoder(english=False).passages(texts)

    assert others @ first == pytest.approx([0.850, 0.749], abs=0.015)  # as transformers gives them


def test_a_copy_in_a_folder_serves_every_language_and_a_cut_one_is_named(settings, tmp_path):
    weights = local_models.weights_of(local_models.MULTILINGUAL_ENCODER, RECIPE_FILES)
    for each in weights.parent.iterdir():
        (tmp_path / each.name).symlink_to(each)
    settings.COUNTERFOIL_EMBEDDING_MODEL = str(tmp_path)
    add_pages(ENGLISH, SPANISH)
    embed()
    assert nearest_by_model("バックアップの保管期間は？") == [ENGLISH]

    (tmp_path / weights.name).unlink()
    with weights.open("rb") as whole:
        (tmp_path / weights.name).write_bytes(whole.read(100_000))
    settings.COUNTERFOIL_EMBEDDING_MODEL = str(tmp_path)  # loads it again
    embed()
    assert f"{tmp_path} could not be loaded" in notice()


def test_the_reranker_is_for_other_languages_and_agrees_with_its_publisher_s(settings):
    settings.COUNTERFOIL_RERANK = True
    question, texts = "How long are backups kept?", [ENGLISH, "Refunds take 30 days. " * 200, ENGLISH]
    add_pages(JAPANESE)
    embed()

    assert reranker_for(question, texts) is None
    model = reranker_for(question, [JAPANESE])
    assert model is reranker_for("保管期間は？", texts)
    # As transformers gives them.
    assert model.log_odds(question, texts) == pytest.approx([9.4, -3.0, 9.4], abs=0.7)


def test_the_asker_s_language_keeps_a_place_among_the_hits():
    add_pages(ENGLISH, *(f"ファクスの第{number}回線は、管理画面から設定できます。" for number in range(20)))
    embed()

    hits = IndexSearcher().search("How do I set up a fax line?", kinds=list(Kind), limit=3)

    assert ENGLISH in [hit.text for hit in hits]
