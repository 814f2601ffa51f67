import pytest

from provenance.credentials import decrypt, encrypt
from provenance.errors import Refused


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    settings.COUNTERFOIL_DATA_DIR = tmp_path


def test_a_credential_outlives_a_new_session_secret(settings, tmp_path):
    stored = encrypt("xoxb-合言葉")
    settings.SECRET_KEY = "another secret"
    assert "xoxb" not in stored
    assert decrypt(stored) == "xoxb-合言葉"
    assert (tmp_path / "credential_key").stat().st_mode & 0o077 == 0


def test_another_machine_reads_it_with_the_keys_text(settings, tmp_path):
    stored, key = encrypt("token"), tmp_path / "credential_key"
    text = key.read_text()
    key.unlink()
    with pytest.raises(Refused, match="COUNTERFOIL_CREDENTIAL_KEY"):
        decrypt(stored)
    assert not key.exists()
    settings.COUNTERFOIL_CREDENTIAL_KEY = text
    assert decrypt(stored) == "token"
