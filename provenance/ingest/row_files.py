"""Documents that name their own URL: the rows of a JSON Lines file, and a help desk's exported articles."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, parse_url
from provenance.errors import Refused
from provenance.ingest.entries import Entry, fingerprint_of, identity_of
from provenance.ingest.readers import MAX_DOCUMENT_BYTES, finished
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.decoding import encoding_of
from provenance.ingest.readers.document import Document, LeftOut
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.markdown import read_markdown
from provenance.ingest.readers.people import require_no_people
from provenance.ingest.readers.rows import Row, read_row
from provenance.ingest.store import Store
from provenance.text.characters import is_storable, storable

_SAMPLE_ROWS = 100


def add_rows(store: Store, file: Path, name: str, location: str, base_url: str) -> Iterator[int]:
    """Yields how many characters it has read, now and then."""
    position, is_empty = 0, True
    with open(file, encoding=encoding_of(file), errors="surrogateescape") as lines:
        next_line = partial(lines.readline, MAX_DOCUMENT_BYTES)
        _require_no_tickets(islice(iter(next_line, ""), _SAMPLE_ROWS))
        lines.seek(0)
        for number, line in enumerate(iter(next_line, ""), start=1):
            position += len(line)
            if not number % 100:
                yield position
            if line.isspace():
                continue
            fingerprint = fingerprint_of(f"{base_url}\n{line.strip()}".encode(errors="replace"))
            label, is_empty = f"{name}:{number}", False
            try:
                if not line.isascii() and not is_storable(line.replace("\x00", "")):
                    raise Refused(_("It is not text in a known encoding. Save it as UTF-8."))
                store.add(row_entry(read_row(line.lstrip("\ufeff")), fingerprint, label, location, base_url))
            except Refused as refusal:
                store.summary.fail(label, refusal)
                store.unread.add(location)
    if is_empty:  # as a failed export leaves it
        raise Refused(_("It holds no readable text."))


def _require_no_tickets(lines: Iterable[str]) -> None:
    """Refuses a file of support tickets, judged by the titles and the openings of the texts."""
    table = [["title", "text"]]
    for line in lines:
        with suppress(Refused):
            row = read_row(line.lstrip("\ufeff"))
            table.append([row.title, row.text[:200]])
    require_no_people(table, 0, texts=(0, 1))


def row_entry(row: Row, fingerprint: str, label: str, location: str = "", base_url: str = "") -> Entry:
    key, url, fragment = _address(row.url, base_url)
    read, identity = partial(_read_row, row, url), identity_of(location, storable(row.url))
    return Entry(key, url, location, label, fingerprint, len(row.text), read, fragment, identity=identity)


def article_entry(address: str, article: Document, label: str, location: str, base_url: str) -> Entry:
    key, url, fragment = _address(address, base_url)
    content = f"{article.title}\n{article.original}\n{article.settings}{article.withheld}".encode(
        errors="replace"
    )
    entry = Entry(key, url, location, label, fingerprint_of(content), len(content), partial(as_read, article))
    entry.fragment, entry.identity = fragment, identity_of(location, storable(address))
    return entry


def as_read(document: Document) -> Document:
    if document.withheld:
        raise LeftOut(document.withheld)
    return document


def _address(given: str, base_url: str) -> tuple[str, str, str]:
    url = canonical_url(given, base_url or None)
    fragment = parse_url(given, base_url or None).hash[1:] if "#" in given else ""
    return f"{url}#{fragment}" if fragment else url, url, fragment


def _read_row(row: Row, url: str) -> Document:
    context = ReadingContext(url)
    document = finished(read_markdown(storable(row.text.replace("\x00", "")), context), context)
    document.original, document.title = row.text, one_line(row.title) or document.title or url
    document.settings |= row.settings
    document.draws_on_others = False  # a row has no files around it
    return document
