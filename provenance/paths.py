"""What a document's path says about it: its product and version, and whether it lists changes."""

import re
from urllib.parse import unquote, urlsplit

from provenance.scope import Scope

_VERSION = re.compile(r"(?:v|ver|version)[-_]?(\d{1,3}(?:\.(?:\d+|x))*)|(\d{1,3}(?:\.(?:\d+|x))+)", re.I)
_NAMED_VERSIONS = ("latest", "stable", "current")
_MANUAL = re.compile(r"docs?|documentation|manuals?", re.I)
_NO_PRODUCT = re.compile(
    r"(?:[\w-]*versioned_)?docs?|documentation|manuals?|guides?|help|api|reference|content|src|source|versions?"
    r"|docusaurus-plugin-content-docs|blob|tree|archive|[a-z]{2}(?:[-_][a-z]{2,4})?",
    re.I,
)
_DOCUSAURUS = re.compile(r"(?:([\w-]+_)?versioned_docs|content-docs)/version-|^version-")
_CHAPTER_NUMBER = re.compile(r"^(?:\w+\s)?(?:\d+|[A-Z])(?:\.\d+)*\.\s+")  # also "Appendix E. "
_CHANGES = re.compile(
    r"(?:change[-_ ]?logs?|release[-_ ]?notes?|what'?s[-_ ]?new|更新履歴|変更履歴|リリースノート)(?![a-z]).*"
    r"|changes|releases|release[-_ ]v?\d[\d.x_-]*",
    re.I,
)


def scope_in_path(address: str) -> Scope:
    """`lantern/v2/setup` is about Lantern 2. Only a folder counts, as a page may be named after anything."""
    return _version_in(address)[0]


def manual_of(url: str, path: str, location: str) -> str:
    """What the versions of one manual share: the address up to the version's folder."""
    site = urlsplit(url).netloc
    # Docusaurus publishes one of its versions with no number in the address.
    if versions := _DOCUSAURUS.search(path):
        return f"{site}/{versions[1] or ''}versioned_docs"
    scope, above = _version_in(url)
    if scope:
        return f"{site}/{above}"
    below = path.removeprefix(_version_in(path)[1]).lstrip("/")
    return location.removesuffix(below)


def _version_in(address: str) -> tuple[Scope, str]:
    """Also returns the folders above the version's."""
    folders = _segments(address.partition("?")[0].rpartition("/")[0])
    for place, (before, folder) in enumerate(zip(["", *folders], folders, strict=False)):
        if _CHANGES.fullmatch(folder):  # the notes on version 2 are no manual of version 2
            break
        if scope := _scope_named(before, folder):
            return scope, "/".join(folders[:place])
    return Scope(), ""


def _scope_named(before: str, folder: str) -> Scope:
    if folder.lower() in _NAMED_VERSIONS:
        return Scope(version=folder.lower())
    if folder == "version-next":
        return Scope(version="next")
    if number := _VERSION.fullmatch(folder):
        return Scope("" if _NO_PRODUCT.fullmatch(before) else before[:100], (number[1] or number[2])[:50])
    return Scope(version=folder if _MANUAL.fullmatch(before) and re.fullmatch(r"[1-9]\d", folder) else "")


def lists_changes(address: str, title: str) -> bool:
    names = [re.sub(r"(?:\.[a-z]+)+$", "", segment) for segment in _segments(address)]
    title = _CHAPTER_NUMBER.sub("", title)
    is_conventional = not {"NEWS", "HISTORY"}.isdisjoint([*names[-1:], title])
    return is_conventional or any(_CHANGES.fullmatch(name) for name in (*names, title))


def _segments(address: str) -> list[str]:
    path = unquote(urlsplit(address).path) if address.startswith(("http://", "https://")) else address
    return path.removeprefix("/").split("/")
