import pytest

from delivery.models import Account
from tests.fakes import qiita as qiita_fake
from tests.fakes import x as x_fake
from tests.fakes.zenn import FakeZenn
from tests.support import run


def added(channel, service, *options):
    run(
        "account", "add", channel, "--channel", channel, "--base-url", service.url, "--mode", "auto", *options
    )
    service.account = Account.objects.get(name=channel)
    return service


@pytest.fixture
def qiita(db, monkeypatch):
    """A fake Qiita, with an account in auto mode that is named after its channel. Likewise `x` and `zenn`."""
    monkeypatch.setenv("QIITA_TOKEN", qiita_fake.TOKEN)
    with qiita_fake.FakeQiita() as fake:
        yield added("qiita", fake, "--set", "token=env:QIITA_TOKEN")


@pytest.fixture
def x(db):
    with x_fake.FakeX() as fake:
        yield added("x", fake, "--set", f"token={x_fake.TOKEN}")


@pytest.fixture
def zenn(db):
    with FakeZenn() as fake:
        yield added("zenn", fake, "--set", "username=example_bot")


@pytest.fixture
def article(qiita):
    return qiita.add_item()
