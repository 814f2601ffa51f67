import pytest

from tests.fakes.model_servers import KEY, FakeEmbeddings


@pytest.fixture(autouse=True)
def _no_earlier_problems(settings, tmp_path_factory):
    """What is wrong with a model is noted in the data folder."""
    settings.COUNTERFOIL_DATA_DIR = tmp_path_factory.mktemp("data")


@pytest.fixture
def embeddings_server(settings):
    with FakeEmbeddings() as fake:
        settings.COUNTERFOIL_EMBEDDINGS = True
        settings.COUNTERFOIL_EMBEDDING_URL = f"{fake.url}/v1"
        settings.COUNTERFOIL_EMBEDDING_KEY = KEY
        settings.COUNTERFOIL_EMBEDDING_MODEL = "example"
        yield fake
