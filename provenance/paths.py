"""What a document's path says about it: its product and version, and whether it lists changes."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from provenance.scope import Scope

_VERSION = re.compile(r"(?:v|ver|version)[-_]?(\d{1,3}(?:\.(?:\d+|x))*)|(\d{1,3}(?:\.(?:\d+|x))+)", re.I)
_NAMED_VERSIONS = ("latest", "stable", "current")
_MANUAL = re.compile(r"docs?|documentation|manuals?", re.I)
_NO_PRODUCT = re.compile(
    r"(?:versioned_)?docs?|documentation|manuals?|guides?|help|api|reference|content|src|source|versions?"
    r"|blob|tree|archive|[a-z]{2}(?:[-_][a-z]{2,4})?",
    re.I,
)
_CHANGES = re.compile(
    r"(?:change[-_ ]?logs?|release[-_ ]?notes?|what'?s[-_ ]?new|更新履歴|変更履歴|リリースノート)(?![a-z]).*"
    r"|changes|releases|release[-_ ]v?\d[\d.x_-]*",
    re.I,
)
_MAY_LIST_CHANGES = re.compile("change|release|new|history|履歴|リリース")


def scope_in_path(address: str) -> Scope:
    """`lantern/v2/setup` is about Lantern 2. Only a folder counts, as a page may be named after anything."""
    return _scope_of_folder(address.partition("?")[0].rpartition("/")[0])


@lru_cache(maxsize=1000)
def _scope_of_folder(address: str) -> Scope:
    folders = _segments(address)
    for before, folder in zip(["", *folders], folders, strict=False):
        if _CHANGES.fullmatch(folder):  # the notes on version 2 are no manual of version 2
            break
        if folder.lower() in _NAMED_VERSIONS:
            return Scope(version=folder.lower())
        if folder == "version-next":
            return Scope(version="next")
        if number := _VERSION.fullmatch(folder):
            return Scope("" if _NO_PRODUCT.fullmatch(before) else before[:100], (number[1] or number[2])[:50])
        if _MANUAL.fullmatch(before) and re.fullmatch(r"[1-9]\d", folder):
            return Scope(version=folder)
    return Scope()


def lists_changes(address: str, title: str) -> bool:
    if "%" not in address and not _MAY_LIST_CHANGES.search(f"{address} {title}".lower()):
        return False
    names = [re.sub(r"(?:\.[a-z]+)+$", "", segment) for segment in _segments(address)]
    is_conventional = bool(names) and names[-1] in ("NEWS", "HISTORY")
    return is_conventional or any(_CHANGES.fullmatch(name) for name in (*names, title))


def _segments(address: str) -> list[str]:
    path = unquote(urlsplit(address).path) if address.startswith(("http://", "https://")) else address
    return path.removeprefix("/").split("/")
