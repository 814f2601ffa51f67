import hashlib
import re
import unicodedata

_JAPANESE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]")
# PostgreSQL refuses NUL, and a lone surrogate has no UTF-8 form.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def fold(text: str) -> str:
    """For comparing only: width, case and spacing no longer count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def language_of(text: str) -> str:
    return "ja" if _JAPANESE.search(text) else "en"


def is_storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def storable(text: str) -> str:
    """For text from a service, which cannot be handed back for correction."""
    return _UNSTORABLE.sub("\ufffd", text)
