"""Credentials that are kept in the database are encrypted, under a key that is kept outside it.

The key is not the session secret, so that one can be changed without losing anything.
"""

import hmac
from base64 import urlsafe_b64encode
from hashlib import sha256

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.key_files import stored_key

KEY_FILE = "credential_key"
SEALED = "encrypted:"


def encrypt(credential: str) -> str:
    return _cipher(_key_or_a_new_one()).encrypt(credential.encode()).decode() if credential else ""


def decrypt(stored: str) -> str:
    try:
        return _cipher(_key()).decrypt(stored).decode() if stored else ""
    except (InvalidToken, ValueError):
        raise Refused(
            _(
                "A stored credential was encrypted under another key. Restore the file credential_key in "
                "the data folder, set COUNTERFOIL_CREDENTIAL_KEY, or enter the credential again."
            )
        ) from None


def seal(value: str) -> str:
    """A credential as it is stored. `env:VAR` only names one, and stays readable."""
    return value if not value or value.startswith("env:") else SEALED + encrypt(value)


def unseal(stored: str) -> str:
    """Values that were never sealed come back as they are."""
    return decrypt(stored.removeprefix(SEALED)) if stored.startswith(SEALED) else stored


def keyed_hash(text: str) -> str:
    """A hash that cannot be checked against a guess by someone who has only the database."""
    return hmac.new(f"hash:{_key_or_a_new_one()}".encode(), text.encode(), "sha256").hexdigest()


def key_mark() -> str:
    """Tells a hash that another key made from a hash of another text."""
    return keyed_hash("")[:8]


def _cipher(key: str) -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(key.encode()).digest()))


def _key_or_a_new_one() -> str:
    return _key() or stored_key(settings.COUNTERFOIL_DATA_DIR / KEY_FILE)


def _key() -> str:
    path = settings.COUNTERFOIL_DATA_DIR / KEY_FILE
    return settings.COUNTERFOIL_CREDENTIAL_KEY or (path.read_text().strip() if path.exists() else "")
