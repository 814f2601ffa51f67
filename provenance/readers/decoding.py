from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes
from django.utils.translation import gettext as _

from provenance.errors import Refused

# What English and Japanese text is saved as. Left to guess among all encodings, short files get misread.
USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "euc_jp", "cp1252"]
_SAMPLE_BYTES = 1_000_000


def decode(data: bytes) -> str:
    return str(_match(data))


def encoding_of(file: Path) -> str:
    """For a file that is too large to hold, and is read a line at a time."""
    with open(file, "rb") as stream:
        sample = stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES)
    return _match(sample).encoding


def _match(data: bytes) -> CharsetMatch:
    match = from_bytes(data, cp_isolation=USUAL_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise Refused(_("It is not text in a known encoding. Save it as UTF-8."))
    return match
