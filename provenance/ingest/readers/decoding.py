"""Turning bytes into text: in the charset that is declared, or else in the one that chardet is sure of."""

from contextlib import suppress
from pathlib import Path

import chardet
from django.utils.translation import gettext as _
from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from provenance.errors import Refused

_SAMPLE_BYTES = 1_000_000
_REPLACEMENT = "\ufffd"


def decode(data: bytes, declared: str | None = None) -> str:
    if declared:
        text = html_to_unicode(f"text/html; charset={declared}", data)[1]  # as a browser reads that name
    else:
        text = data.decode(_detected(data), "replace")
    if text.count(_REPLACEMENT) > data.count(_REPLACEMENT.encode()):
        raise Refused(_("It cannot be decoded as text, or not in the encoding that it declares. Use UTF-8."))
    return text


def decode_page(data: bytes, declared: str | None) -> str:
    """HTML and XML may declare their own charset."""
    return decode(data, declared or html_body_declared_encoding(data))


def encoding_of(file: Path) -> str:
    """The encoding of a file that may be too large to load, judged by its first megabyte."""
    with open(file, "rb") as stream:
        encoding = _detected(stream.read(_SAMPLE_BYTES))
    return "utf-8" if encoding == "ascii" else encoding  # the rest of the file may not be ASCII


def head_of(file: Path, characters: int) -> str:
    """The start of a project's configuration, style sheet or other page. Empty if it cannot be opened."""
    with suppress(OSError), open(file, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(characters)
    return ""


def _detected(data: bytes) -> str:
    if not data:
        return "utf-8"
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data), compat_names=False
    )
    if not found["encoding"]:
        raise Refused(_("It holds too many control characters to be read as text. Save it as UTF-8."))
    if found["confidence"] <= chardet.MINIMUM_THRESHOLD:
        raise Refused(_("It is not UTF-8, and its encoding cannot be told for sure. Save it as UTF-8."))
    return found["encoding"]
