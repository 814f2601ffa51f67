from pathlib import Path

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding, iana_name
from django.utils.translation import gettext as _

from provenance.errors import Refused

_UNICODE = ["utf_16", "utf_32"]
# What else English and Japanese get saved as. Left to guess among all encodings, short files are misread.
_USUAL = ["cp932", "euc_jp", "cp1252"]
# Browsers read these labels as their supersets, which hold characters such as ① and €.
_SUPERSETS = {
    **dict.fromkeys(("shift_jis", "x_sjis", "windows_31j"), "cp932"),
    **dict.fromkeys(("latin_1", "ascii"), "cp1252"),
    "euc_jp": "euc_jis_2004",
}
_SAMPLE_BYTES = 1_000_000


def decode(data: bytes, *declared: str | None) -> str:
    return data.decode(_encoding(data, *declared)).removeprefix("\ufeff")


def decode_page(data: bytes, declared: str | None) -> str:
    return decode(data, declared, any_specified_encoding(data.partition(b"<body")[0]))


def encoding_of(file: Path) -> str:
    """For a file that is too large to hold, and is read a line at a time."""
    with open(file, "rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
    return _encoding(sample if len(sample) < _SAMPLE_BYTES else sample.rpartition(b"}")[0])


def _encoding(data: bytes, *declared: str | None) -> str:
    # Valid UTF-8 is never a matter for guessing: the library ranks "Café" as Shift_JIS. ESC $ is ISO-2022-JP.
    if b"\x1b$" not in data and data.decode(errors="ignore").encode() == data:
        return "utf_8"
    labels = [iana_name(label, strict=False) for label in declared if label]
    candidates = _UNICODE + ([_SUPERSETS.get(label, label) for label in labels] or _USUAL)
    match = from_bytes(
        data, cp_isolation=candidates, threshold=1.0 if labels else 0.5, preemptive_behaviour=False
    ).best()
    if match is None:
        raise Refused(_("It cannot be decoded as text, or not in the encoding that it declares. Use UTF-8."))
    return match.encoding
