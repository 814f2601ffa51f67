import pytest

from tests.fakes.site import FakeSite


@pytest.fixture
def site(db, settings):
    settings.COUNTERFOIL_FETCH_ALLOW = ["127.0.0.1/32"]
    with FakeSite() as server:
        yield server
