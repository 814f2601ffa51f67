"""The real models, and what happens where they cannot be had."""

import json
import subprocess

import numpy as np
import pytest

from provenance.kinds import Kind
from provenance.models import Passage
from provenance.runtime import local_models
from provenance.scope import Selection
from provenance.search.encoders import encoder_for, fetch_encoder
from provenance.search.vectors import nearest
from tests.fakes.model_servers import EmptyHub
from tests.importing import embed
from tests.processes import counterfoil, environment
from tests.provenance.search.pages import add_page, notice, relevant

pytestmark = pytest.mark.slow


def nearest_texts(question, limit=1):
    cosines = nearest(
        fetch_encoder(), fetch_encoder().queries([question])[0], Selection(frozenset(Kind)), limit
    )
    return [Passage.objects.get(pk=pk).text for pk in cosines]


def asked_for(hub):
    """The models requested at their pinned revisions since the last call."""
    paths = " ".join(request.path for request in hub.requests)
    hub.requests.clear()
    return {name for name, revision in local_models.REVISIONS.items() if revision in paths}


@pytest.fixture
def folder(meaning, settings, tmp_path):
    """The usual model, as an operator would copy it."""
    weights = local_models.weights_of(local_models.ENGLISH_ENCODER)
    (tmp_path / "model.onnx").symlink_to(weights)
    (tmp_path / "tokenizer.json").symlink_to(weights.parent.parent / "tokenizer.json")
    settings.COUNTERFOIL_EMBEDDING_MODEL = str(tmp_path)
    return tmp_path


def test_a_paraphrase_is_nearest(pages, meaning):
    assert meaning() == len(pages)

    assert nearest_texts("How many people fit in one room?") == ["A group holds up to 200 members."]


def test_a_vector_does_not_depend_on_its_batch(meaning):
    text = "Backups are kept for 35 days."

    together = fetch_encoder().passages(["OK", text, "A much longer text about other things. " * 2000])

    assert np.array_equal(together[1], fetch_encoder().passages([text])[0])


def test_a_configured_english_model_leaves_japanese_passages_to_the_words(db, folder, meaning):
    add_page("FAQ", "バックアップは35日間保管されます。", "Choose 設定 in the menu to change your password.")

    assert meaning() == 2
    assert not fetch_encoder().multilingual
    assert nearest_texts("backups", limit=5) == ["Choose 設定 in the menu to change your password."]
    assert notice() == ""


def test_a_model_is_read_from_a_folder(pages, folder):
    embed()

    assert "refunded" in nearest_texts("Can I get my money back?")[0]


def test_a_model_s_own_pooling_and_prefixes_are_used_and_give_its_vectors_another_name(folder, settings):
    by_mean = fetch_encoder()
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "query: "}}))
    settings.COUNTERFOIL_EMBEDDING_POOLING = "auto"  # loads it again

    assert fetch_encoder().name != by_mean.name
    assert not np.allclose(fetch_encoder().passages(["backups"]), by_mean.passages(["backups"]), atol=0.01)
    assert np.array_equal(fetch_encoder().queries(["backups"]), fetch_encoder().passages(["query: backups"]))


@pytest.mark.parametrize(("content", "cause"), [(None, "lacks tokenizer.json"), ("{", "could not be loaded")])
def test_a_broken_folder_is_named(pages, folder, content, cause):
    (folder / "tokenizer.json").unlink()
    if content:
        (folder / "tokenizer.json").write_text(content)

    assert embed() == 0
    assert encoder_for("backups") is None
    assert notice().startswith(f"Search uses words only. The model {folder} {cause}")


def test_a_model_with_only_safetensors_is_named_and_words_answer(pages, settings, tmp_path):
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    settings.COUNTERFOIL_EMBEDDINGS = settings.COUNTERFOIL_RERANK = True
    settings.COUNTERFOIL_EMBEDDING_MODEL = settings.COUNTERFOIL_RERANK_MODEL = str(tmp_path)

    assert embed() == 0
    assert notice().count("Export it to ONNX") == 2
    assert relevant("How many members can a group hold?")[0].title == "Limits"


def test_only_an_import_downloads_and_without_the_model_it_says_so_and_words_answer(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/backups.md").write_text("# Backups\n\nBackups are kept for 35 days.\n")
    ingest = ["ingest", tmp_path / "docs", "--kind", "official"]
    with EmptyHub() as hub:

        def run(*arguments, **settings):
            child = environment(tmp_path / "data", HF_ENDPOINT=hub.url, HF_HUB_CACHE=tmp_path, **settings)
            done = subprocess.run(counterfoil(*arguments), env=child, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout + done.stderr

        run("migrate", COUNTERFOIL_MODELS="on")
        assert "words only" not in run(*ingest, COUNTERFOIL_EMBEDDINGS="off")
        assert "35 days" in run("ask", "How long are backups kept?", "--purpose", "product_spec")
        assert not hub.requests

        assert "could not be downloaded" in run(*ingest)
        assert asked_for(hub) == {local_models.ENGLISH_ENCODER}

        (tmp_path / "docs/copias.md").write_text("# Copias\n\nLas copias se guardan durante un mes.\n")
        assert "not English are found by words only" in run(*ingest)
        assert asked_for(hub) == set(local_models.REVISIONS)
