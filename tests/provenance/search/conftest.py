import pytest

from provenance.search import model_problems
from tests.fakes.model_servers import KEY, FakeEmbeddings


@pytest.fixture(autouse=True)
def _no_earlier_problems():
    yield
    model_problems.clear("embeddings")
    model_problems.clear("rerank")


@pytest.fixture
def embeddings_server(settings):
    with FakeEmbeddings() as fake:
        settings.COUNTERFOIL_EMBEDDINGS = True
        settings.COUNTERFOIL_EMBEDDING_URL = f"{fake.url}/v1"
        settings.COUNTERFOIL_EMBEDDING_KEY = KEY
        settings.COUNTERFOIL_EMBEDDING_MODEL = "example"
        yield fake
