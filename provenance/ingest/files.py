"""Importing files and folders."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from django.db.models import Q
from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, parse_url
from provenance.ingest.entries import Entry, fingerprint_of
from provenance.ingest.readers import MARKDOWN_SUFFIXES, MAX_DOCUMENT_BYTES, READERS, ROW_SUFFIXES
from provenance.ingest.readers.decoding import encoding_of
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.markdown import read_markdown
from provenance.ingest.readers.rows import Row, read_row
from provenance.ingest.readers.surroundings import Surroundings
from provenance.ingest.store import Store
from provenance.ingest.summary import Progress, Summary, no_progress
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Source
from provenance.paths import scope_in_path
from provenance.runtime.errors import Refused
from provenance.scope import Scope
from provenance.text.characters import is_storable, storable

SUFFIXES = (*READERS, *ROW_SUFFIXES)
_NOT_CONTENT = ("node_modules", "__MACOSX", "__pycache__")


def ingest_path(
    path: Path,
    *,
    base_url: str = "",
    kind: Kind | None = None,
    page_suffix: str | None = None,
    scope: Scope | None = None,
    stored_as: str = "",
    progress: Progress = no_progress,
) -> Summary:
    """Imports a file or folder. What an earlier import found there and is now missing is withdrawn.

    `stored_as` stands in for the path of a file that is only here for the moment, such as an upload.
    """
    root = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.exists(root):
        raise Refused(_("%s does not exist.") % path)
    if base_url:
        base_url = canonical_url(base_url).partition("?")[0].rstrip("/") + "/"
    summary = Summary()
    store = Store(summary, kind, scope=scope)
    unread: list[str] = []  # what is missing from these may still be there
    files = list(_files_under(root, summary, unread)) if root.is_dir() else [root]
    sizes = [os.path.getsize(file) if os.path.isfile(file) else 0 for file in files]
    done, total = 0, sum(sizes)
    for file, size in zip(files, sizes, strict=True):
        name = storable(file.relative_to(root).as_posix() if file != root else file.name)
        location = stored_as or storable(str(file))
        try:
            if file.suffix.lower() in ROW_SUFFIXES:
                for position, entry in _row_entries(file, name, location, base_url, summary, unread):
                    store.add(entry)
                    progress(summary, done + position, total)
            else:
                url = published_url(base_url, name, page_suffix) if base_url else ""
                path_in_import = f"{root.name}/{name}" if scope_in_path(f"{root.name}/") else name
                store.add(replace(_file_entry(file, name, location, url), path=storable(path_in_import)))
        except (Refused, OSError) as error:
            summary.fail(name, getattr(error, "strerror", None) or error)
            unread.append(location)
        done += size
        progress(summary, done, total)
    store.flush()
    _withdraw_missing(stored_as or storable(str(root)), store, unread)
    if not files and not summary.gone and not summary.failed:
        raise Refused(_("%(path)s holds no file of a known type: %(types)s.") % _types(path))
    return summary


def store_text(*, url: str, title: str, text: str, kind: Kind | None = None) -> Source:
    """Stores one Markdown document, as a JSON Lines row is stored."""
    summary = Summary()
    store = Store(summary, kind)
    entry = _row_entry(Row(url, title, text), label=url, location="", base_url="")
    store.add(entry)
    store.flush()
    source = Source.objects.select_related("current").filter(key=entry.key).first()
    if source is None or summary.failed:
        raise Refused((summary.failures or summary.skips)[0][1])
    return source


def published_url(base_url: str, name: str, page_suffix: str | None = None) -> str:
    """Site generators publish `guide/setup.md` as `guide/setup`, and `guide/index.md` as `guide/`."""
    page = PurePosixPath(name)
    if page_suffix is None:
        page_suffix = page.suffix if "/blob/" in base_url else ""  # a repository shows the file itself
    if page.suffix.lower() in MARKDOWN_SUFFIXES and page_suffix.lower() not in MARKDOWN_SUFFIXES:
        is_index = page.stem.lower() in ("index", "_index")
        name = name.removesuffix(page.name) if is_index else name.removesuffix(page.suffix) + page_suffix
    return canonical_url(base_url + quote(name, safe="/@+,=()!$&';:"))


def _types(path: object) -> dict[str, object]:
    return {"path": path, "types": ", ".join(SUFFIXES)}


def _files_under(root: Path, summary: Summary, unread: list[str]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        summary.fail(storable(error.filename), error.strerror)
        unread.append(storable(error.filename))

    for folder, folders, names in os.walk(root, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_CONTENT)
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$")):
                yield Path(folder, name)
            elif name.lower().endswith((".doc", ".docx", ".xls", ".ods", ".odt", ".rtf", ".rst", ".pptx")):
                summary.skip(storable(name), _("Files of this type are not read."))


def _file_entry(file: Path, name: str, location: str, url: str) -> Entry:
    reader = READERS.get(file.suffix.lower())
    if reader is None or not file.is_file():
        raise Refused(_("%(path)s is not a file of a known type: %(types)s.") % _types(name))
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise Refused(_("It is larger than %d MB.") % (MAX_DOCUMENT_BYTES // 1_000_000))
    data = file.read_bytes()

    def read() -> Document:
        document = reader(data, Surroundings(url))
        return replace(document, title=document.title or storable(file.stem))

    return Entry(url or f"file:{location}", url, location, name, fingerprint_of(data), len(data), read)


def _row_entries(
    file: Path, name: str, location: str, base_url: str, summary: Summary, unread: list[str]
) -> Iterator[tuple[int, Entry]]:
    position = 0
    with open(file, encoding=encoding_of(file), errors="surrogateescape") as lines:
        for number, line in enumerate(iter(partial(lines.readline, MAX_DOCUMENT_BYTES), ""), start=1):
            position += len(line)
            if line.isspace():
                continue
            label = f"{name}:{number}"
            try:
                if not is_storable(line.replace("\x00", "")):
                    raise Refused(_("It is not text in a known encoding. Save it as UTF-8."))
                yield position, _row_entry(read_row(line.lstrip("\ufeff")), label, location, base_url)
            except Refused as refusal:
                summary.fail(label, refusal)
                if location not in unread[-1:]:
                    unread.append(location)


def _row_entry(row: Row, label: str, location: str, base_url: str) -> Entry:
    url = canonical_url(row.url, base_url or None)
    fragment = parse_url(row.url, base_url or None).hash[1:] if "#" in row.url else ""
    content = f"{row.title}\n{row.text}".encode(errors="replace")

    def read() -> Document:
        document = read_markdown(storable(row.text.replace("\x00", "")), Surroundings(url))
        document.original, document.title = row.text, one_line(row.title) or document.title or url
        return document

    key = f"{url}#{fragment}" if fragment else url
    return Entry(key, url, location, label, fingerprint_of(content), len(content), read, fragment)


def _withdraw_missing(root: str, store: Store, unread: list[str]) -> None:
    there = Source.objects.filter(Q(location=root) | Q(location__startswith=os.path.join(root, "")))
    missing = there.filter(checked_at__lt=store.started, withdrawn_at=None, erased_at=None)
    for pk, key, location in list(missing.values_list("pk", "key", "location")):
        if key in store.found:  # an import that began earlier, and overlaps this one, set its date back
            continue
        # The comparison above ignores case on SQLite.
        if _is_within(location, root) and not any(_is_within(location, place) for place in unread):
            store.summary.gone += withdraw(Source(pk=pk), until_seen=True)


def _is_within(location: str, place: str) -> bool:
    return location == place or location.startswith(os.path.join(place, ""))
