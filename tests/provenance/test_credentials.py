import pytest
from django.core.management import CommandError

from delivery.models import Account
from tests.delivery.accounts import add_account
from tests.fakes.qiita import FakeQiita
from tests.support import run
from tests.tables import tables_holding


@pytest.fixture(autouse=True)
def _own_folder(db, settings, tmp_path):
    settings.COUNTERFOIL_DATA_DIR = tmp_path


@pytest.fixture
def service():
    with FakeQiita() as fake:
        yield fake


def token():
    return Account.objects.get(name="blog").option("token")


def test_a_credential_outlives_a_new_session_secret(settings, tmp_path):
    add_account("blog", "qiita", token="xoxb-合言葉")
    settings.SECRET_KEY = "another secret"
    assert tables_holding("xoxb") == []
    assert token() == "xoxb-合言葉"
    assert (tmp_path / "credential_key").stat().st_mode & 0o077 == 0


def test_another_machine_reads_it_with_the_keys_text(settings, tmp_path, service):
    add_account("blog", "qiita", "--base-url", service.url, token="token")
    key = tmp_path / "credential_key"
    text = key.read_text()
    key.unlink()
    with pytest.raises(CommandError, match="COUNTERFOIL_CREDENTIAL_KEY"):
        run("account", "check", "blog")
    assert not key.exists()
    settings.COUNTERFOIL_CREDENTIAL_KEY = text
    assert token() == "token"
