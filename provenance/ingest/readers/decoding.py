"""Turning bytes into text, in the encoding that is declared or else detected."""

from math import inf
from pathlib import Path

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _
from w3lib.encoding import html_to_unicode

from provenance.runtime.errors import Refused

# What English and Japanese get saved as. Left to guess among all encodings, short files are misread.
_USUAL = ["utf_8", "utf_16", "utf_32", "cp932", "euc_jis_2004", "cp1252"]
_SAMPLE_BYTES = 1_000_000
_REPLACEMENT = "\ufffd"


def decode(data: bytes, declared: str | None = None) -> str:
    if declared:
        return decode_page(data, declared)
    return _whole(data.decode(_encoding(data), "replace"), data).removeprefix("\ufeff")


def decode_page(data: bytes, declared: str | None) -> str:
    return _whole(html_to_unicode(declared and f"text/html; charset={declared}", data)[1], data)


def encoding_of(file: Path) -> str:
    """For a file that is too large to hold, and is read a line at a time."""
    with open(file, "rb") as stream:
        sample = stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES)
        if b"\x00" in sample[:4]:  # UTF-16 or UTF-32, in which the sample may end inside a character
            sample += stream.read(-len(sample) % 4)
    return _encoding(sample)


def _encoding(data: bytes) -> str:
    # No threshold, or UTF-8 that is mostly symbols is ruled out as too messy. best() would also misread it.
    fitting = from_bytes(data, cp_isolation=_USUAL, threshold=inf, preemptive_behaviour=False)
    return min((each.encoding for each in fitting), key=lambda name: name != "utf_8", default="utf_8")


def _whole(text: str, data: bytes) -> str:
    """Text that lost characters in decoding is not usable evidence."""
    if text.count(_REPLACEMENT) > data.count(_REPLACEMENT.encode()):
        raise Refused(_("It cannot be decoded as text, or not in the encoding that it declares. Use UTF-8."))
    return text
