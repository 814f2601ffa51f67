"""Fixtures that tests in every package use."""

import socket

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import translation

from provenance import outbound
from provenance.errors import Refused
from provenance.models import Source
from provenance.runtime.local_models import MULTILINGUAL_ENCODER, weights_of
from provenance.search.encoders import fetch_encoder
from provenance.search.local_encoder import RECIPE_FILES
from tests.fakes.llm import FakeModel
from tests.importing import embed, file_of, import_rows
from tests.support import run, trust, unavailable

PAGES = {
    "https://docs.example.com/limits": ("Limits", "A group holds up to 200 members."),
    "https://docs.example.com/export": ("Export", "Administrators can export the message history as CSV."),
    "https://docs.example.com/refunds": ("Refunds", "An annual plan is refunded within 30 days of purchase."),
    "https://blog.example.net/webhooks": ("Webhook notes", "Our webhook retries arrived after five minutes."),
}


@pytest.fixture(autouse=True, scope="session")
def _calls_may_run_in_a_tests_own_transaction():
    """Django marks the transaction that wraps a test. Any other still forbids a call."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            outbound,
            "is_in_transaction",
            lambda: not all(block._from_testcase for block in connection.atomic_blocks),
        )
        yield


@pytest.fixture
def trusted(db):
    trust("docs.example.com", "official")
    trust("wiki.example.com", "internal")


@pytest.fixture
def pages(trusted):
    rows = [{"url": url, "title": title, "text": text} for url, (title, text) in PAGES.items()]
    import_rows(file_of("pages"), rows)
    return {source.url: source for source in Source.objects.filter(url__in=PAGES).order_by("pk")}


@pytest.fixture
def model(settings):
    """Makes a fake model the drafter."""
    with FakeModel() as fake:
        settings.COUNTERFOIL_LLM_URL = f"{fake.url}/v1"
        settings.COUNTERFOIL_LLM_MODEL = "fake-model"
        settings.COUNTERFOIL_LLM_KEY = "model-key-for-tests"
        yield fake


@pytest.fixture
def meaning(settings):
    """Switches search by meaning on, with the real models. Call it to embed what has been stored."""
    settings.COUNTERFOIL_EMBEDDINGS = True
    try:
        fetch_encoder()
        # Without it, what reads other languages would depend on what this machine has downloaded.
        weights_of(MULTILINGUAL_ENCODER, RECIPE_FILES, download=True)
    except Refused as refusal:
        unavailable(str(refusal))
    return embed


@pytest.fixture(autouse=True)
def _default_language():
    """A request leaves its language active in the thread, where the next test would inherit it."""
    translation.deactivate()


@pytest.fixture
def set_up_demo(db, settings, tmp_path_factory):
    """Runs `demo` on a port that is taken, so that it does all its work and stops where it would serve."""
    settings.COUNTERFOIL_DATA_DIR = tmp_path_factory.mktemp("data")
    settings.COUNTERFOIL_CHAT_NAME = ""  # so that the name that it sets ends with the test

    def set_up(*options):
        with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="in use"):
            run("demo", "--port", taken.getsockname()[1], *options)

    return set_up
