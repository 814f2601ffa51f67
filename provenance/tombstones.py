"""The hashes that outlast an erased text. Without the credential key, they confirm no guess at it."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from provenance.credentials import SEALED, keyed_hash, seal, unseal
from provenance.errors import Refused
from provenance.text.likeness import Sketch

KEYED = "keyed:"
TOMBSTONE = "erased:"  # begins the key of a source that only keeps the hashes of a corrected page


class ErasedUnderAnotherKey(Refused):
    def __init__(self) -> None:
        super().__init__(
            _(
                "Something was erased under another credential key, so this import could bring it back. "
                "Restore the file credential_key in the data folder, or set COUNTERFOIL_CREDENTIAL_KEY. "
                "If that key is lost, run: counterfoil erase --forget-lost-key"
            )
        )


def keyed(digest: str) -> str:
    """What is stored in a digest's place. One that is keyed already stays as it is."""
    return digest if not digest or digest.startswith(KEYED) else (KEYED + keyed_hash(digest))[:64]


def with_keyed(digests: Collection[str]) -> set[str]:
    """For a query that has to find tombstones too."""
    return {*digests, *map(keyed, digests)}


def stands_for(stored: str, digest: str) -> bool:
    return stored == (keyed(digest) if stored.startswith(KEYED) else digest)


def sealed(digest: str, sketch: Sketch) -> tuple[str, bytes]:
    """An erased document's `sha256` and `sketch`. The first can be looked up, and the second holds both."""
    return keyed(digest), seal(f"{digest} {sketch.hex()}").encode()


def opened(digest: str, sketch: Sketch) -> tuple[str, bytes]:
    """A capture's `sha256` and `sketch` as they were before any erasure. Another key's stays keyed."""
    if not (stored := bytes(sketch)).startswith(SEALED.encode()):
        return digest, stored
    try:
        digest, _space, marks = unseal(stored.decode()).partition(" ")
    except Refused:
        return digest, b""
    return digest, bytes.fromhex(marks)
