"""A document that an import has found, and how one that was read before is recognised."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from provenance.ingest.readers.document import Document
from provenance.text.characters import sha256

# Raise it when a reader improves: every source is then read again by its next import or refresh.
READERS_VERSION = 10
_READ_BY = f"r{READERS_VERSION}:"


@dataclass(slots=True)
class Entry:
    """One document of an import. `read` is called only if its fingerprint differs from the stored one."""

    key: str
    url: str
    location: str  # the file or URL that it came from
    label: str  # how a message names it
    fingerprint: str
    size: int
    read: Callable[[], Document]
    fragment: str = ""  # set when the whole document is one part of a page
    redirects: list[str] = field(default_factory=list)
    path: str = ""  # a file's place in the folder that is imported
    identity: str = ""  # see `identity_of`; a fetched page has only its address
    aliases: Collection[str] = ()  # other addresses that commonly give the same page
    stays_internal: bool = False  # it was internal at another address, or as another file
    has_new_sheets: bool = False  # a fetched page's sheets changed, so its fingerprint does not vouch for it
    sheets: dict[str, str] = field(default_factory=dict)  # `read` adds a hash of each that a file asks for
    had_sheets: dict[str, str] = field(default_factory=dict)  # those that it was last read with

    @property
    def is_fetched(self) -> bool:
        return self.location == self.url


def identity_of(location: str, row: str = "") -> str:
    """Names a file, or one row of it, in a way that does not depend on where it is published."""
    return sha256(f"{location}\n{row}") if location else ""


def fingerprint_of(data: bytes) -> str:
    return _READ_BY + hashlib.sha256(data).hexdigest()[:40]


def is_read_as_today(fingerprint: str) -> bool:
    return fingerprint.startswith(_READ_BY)
