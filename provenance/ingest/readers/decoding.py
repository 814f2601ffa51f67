from pathlib import Path

import chardet
from django.utils.translation import gettext as _
from w3lib.encoding import html_to_unicode

from provenance.runtime.errors import Refused

# What English and Japanese get saved as. Left to guess among all encodings, short files are misread.
_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp932", "euc_jis_2004", "iso2022_jp_2", "cp1252"]
_SAMPLE_BYTES = 1_000_000
_REPLACEMENT = "\ufffd"


def decode(data: bytes, declared: str | None = None) -> str:
    if declared:
        return decode_page(data, declared)
    return _whole(data.decode(_encoding(data), "replace"), data)


def decode_page(data: bytes, declared: str | None) -> str:
    return _whole(html_to_unicode(declared and f"text/html; charset={declared}", data)[1], data)


def encoding_of(file: Path) -> str:
    """For a file that is too large to hold, and is read a line at a time."""
    with open(file, "rb") as stream:
        return _encoding(stream.read(_SAMPLE_BYTES))


def _encoding(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=_SAMPLE_BYTES, include_encodings=_USUAL, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"


def _whole(text: str, data: bytes) -> str:
    """Text that lost characters in decoding is not usable evidence."""
    if text.count(_REPLACEMENT) > data.count(_REPLACEMENT.encode()):
        raise Refused(_("It cannot be decoded as text, or not in the encoding that it declares. Use UTF-8."))
    return text
