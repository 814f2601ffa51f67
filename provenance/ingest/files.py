"""Importing files, folders and zip files."""

import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _

from provenance.addresses import canonical_url
from provenance.copies import internal_ids, public_copies_notes
from provenance.errors import Refused
from provenance.ingest.archives import UnpackBudget, unpack
from provenance.ingest.declarations import Declaration, declare, sources_under
from provenance.ingest.entries import Entry, fingerprint_of, identity_of
from provenance.ingest.exclusions import remember_exclusions
from provenance.ingest.folders import SUFFIXES, Listing
from provenance.ingest.includes import IncludeRules, names_of, withdraw_includers
from provenance.ingest.missing import withdraw_missing
from provenance.ingest.parsing import ReaderPool
from provenance.ingest.projects.project import Project, Projects, Publishing
from provenance.ingest.projects.routes import checked_rewrites
from provenance.ingest.readers import (
    HTML_SUFFIXES,
    MARKDOWN_SUFFIXES,
    MAX_DOCUMENT_BYTES,
    READERS,
    ROW_SUFFIXES,
    TABLE_SUFFIXES,
    suffix_of,
)
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, LeftOut, Private
from provenance.ingest.readers.publication import noindex_note
from provenance.ingest.row_files import add_rows, article_entry, as_read
from provenance.ingest.store import Store
from provenance.ingest.summary import Progress, Summary, no_progress
from provenance.kinds import Kind
from provenance.paths import scope_in_path
from provenance.scope import Scope
from provenance.text.characters import sha256, storable

_MAY_LINK_SHEETS = (*HTML_SUFFIXES, *MARKDOWN_SUFFIXES)
_NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?$")


def ingest_path(
    path: Path,
    *,
    base_url: str = "",
    kind: str | None = None,
    page_suffix: str | None = None,
    scope: Scope | None = None,
    exclude: Sequence[str] = (),
    clears_excludes: bool = False,
    rewrites: Sequence[Sequence[str]] = (),
    withdraws_missing: bool = False,
    stored_as: str = "",
    ceiling: Path | None = None,
    processes: int = 0,
    progress: Progress = no_progress,
) -> Summary:
    """Imports a file or folder. What an earlier import found there and is now missing is withdrawn.

    `stored_as` stands in for a path that is only here for the moment, such as an upload's, and nothing above
    `ceiling` is looked at. `processes` may be started to help with reading.
    """
    given = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.exists(given):
        raise Refused(_("%s does not exist.") % path)
    if base_url:
        base_url = canonical_url(base_url).partition("?")[0].rstrip("/") + "/"
    location, summary = stored_as or storable(str(given)), Summary()
    rewrites = checked_rewrites(rewrites)
    remember_exclusions(location, exclude, clears=clears_excludes)
    declaration, were_internal = Declaration(location, kind, scope), internal_ids()
    if kind == Kind.INTERNAL:  # before reading, so that it covers withdrawn and unreadable files too
        declaration.remember()
        declare(sources_under(location), declared_kind=kind)
    with closing(ReaderPool(processes)) as readers:
        store = Store(summary, declaration, readers=readers)
        rules = IncludeRules(declaration)
        publishing = Publishing(base_url, page_suffix, rewrites)
        files = _FileImport(store, publishing, progress, ceiling and ceiling.resolve(), rules)
        if not (base_url or kind):
            published = sources_under(location).filter(withdrawn_at=None).exclude(url="")
            files.links_to_keep = dict(published.values_list("identity", "url"))
        if given.is_dir():
            files.add_folder(given.resolve(), location)
        elif reason := rules.exclusions.why_excluded(location):
            summary.skip(given.name, reason)
            store.passed_over.add(location)
        else:
            file = given.parent.resolve() / given.name
            files.total = file.stat().st_size
            files.add_file(
                file, files.projects_under(file.parent).of(file.parent), file.name, location, is_whole=True
            )
        store.flush()
    withdraw_missing(location, store, is_confirmed=withdraws_missing)
    if summary.stored:
        declaration.remember()
    summary.notes += withdraw_includers() + public_copies_notes(were_internal)
    if not (summary.stored or summary.gone or summary.is_failure) and given.is_dir():
        raise Refused(_("%(path)s holds no file of a known type: %(types)s.") % _types(path))
    summary.note_overruled(kind)
    return summary


@dataclass
class _FileImport:
    store: Store
    publishing: Publishing
    progress: Progress
    ceiling: Path | None
    include_rules: IncludeRules
    links_to_keep: dict[str, str] = field(default_factory=dict)  # by identity
    label: str = ""  # of the zip file that these came from
    depth: int = 0
    budget: UnpackBudget = field(default_factory=UnpackBudget)
    done: int = 0
    total: int = 0

    @property
    def base_url(self) -> str:
        return self.publishing.base_url

    def projects_under(self, root: Path) -> Projects:
        return Projects(root, self.publishing, self.ceiling)

    def add_folder(self, root: Path, location: str) -> None:
        projects, summary = self.projects_under(root), self.store.summary
        listing = Listing(root, location, projects, self.include_rules.exclusions, summary, self.label)
        sizes = {file: os.path.getsize(file) if file.is_file() else 0 for file in listing.files()}
        self.store.unread.update(
            os.path.normpath(os.path.join(location, each)) for each in listing.unreadable
        )
        self.store.passed_over.update(os.path.join(location, each) for each in listing.passed_over)
        names = {file: storable(file.relative_to(root).as_posix()) for file in sizes}
        present = self.store.recogniser.present
        present.discard(location)  # a zip file that is now open
        present.update(os.path.join(location, each) for each in (*names.values(), *listing.passed_over))
        self.total += sum(sizes.values())
        for file, size in sizes.items():
            self.add_file(file, projects.of(file.parent), names[file], os.path.join(location, names[file]))
            self.done += size
            self.progress(summary, self.done, self.total)
        if (site := projects.of(root).config.site_url).startswith("http") and not self.base_url:
            summary.notes.append(
                _("Its configuration names the site %s. Give a base URL, so that citations open it.") % site
            )

    def add_file(
        self, file: Path, project: Project, name: str, location: str, *, is_whole: bool = False
    ) -> None:
        suffix, label, summary = suffix_of(name), self.label + storable(name), self.store.summary
        try:
            if suffix not in SUFFIXES or not file.is_file():
                raise Refused(_("%(path)s is not a file of a known type: %(types)s.") % _types(name))
            if suffix == ".zip":
                self._add_archive(file, label, location, is_whole)
            elif suffix in ROW_SUFFIXES:
                for position in add_rows(self.store, file, label, location, self.base_url):
                    self.progress(summary, self.done + position, self.total)
            elif suffix in TABLE_SUFFIXES:
                self._add_table(self._file_entry(file, project, name, label, location))
            else:
                self.store.add(self._file_entry(file, project, name, label, location))
        except Private as refusal:
            self.store.refuse_as_private(label, refusal, location)
        except (Refused, OSError) as error:
            summary.fail(label, getattr(error, "strerror", None) or error)
            self.store.unread.add(location)

    def _file_entry(self, file: Path, project: Project, name: str, label: str, location: str) -> Entry:
        if file.stat().st_size > MAX_DOCUMENT_BYTES:
            raise Refused(_("It is larger than %d MB.") % (MAX_DOCUMENT_BYTES // 1_000_000))
        data, url = file.read_bytes(), project.url_of(file)
        styles = project.digest_of_sheets(data, file) if suffix_of(file.name) in _MAY_LINK_SHEETS else b""
        fingerprint = fingerprint_of(data + project.digest + styles)
        sheets: dict[str, str] = {}
        read = partial(_read_file, data, url, file, project, location, self.include_rules, sheets)
        entry = Entry(url or f"file:{location}", url, location, label, fingerprint, len(data), read)
        entry.identity, entry.sheets = identity_of(location), sheets
        if (versions := project.config.unreleased.get(project.pages_around(file))) is not None:
            name = f"{versions}/version-next/{name}"
        elif scope_in_path(f"{project.root.name}/"):
            name = f"{project.root.name}/{name}"
        entry.path = storable(name)
        # A forgotten base URL would take the page's link away, and with it the trust in its host.
        if not entry.url and (link := self.links_to_keep.get(entry.identity)):
            reason = _("It was imported as %s. Give its base URL again, or a kind if it is not published.")
            raise Refused(reason % link)
        return entry

    def _add_archive(self, file: Path, label: str, location: str, is_whole: bool) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            budget = self.budget if self.depth else UnpackBudget()
            top = unpack(file, Path(scratch).resolve(), budget, self.depth + 1)
            # A site that offers a zip file for download does not publish what is in it.
            base_url = self.base_url if is_whole or self.depth else ""
            inner = replace(
                self,
                publishing=replace(self.publishing, base_url=base_url),
                ceiling=top,
                label=f"{label}/",
                depth=self.depth + 1,
                budget=budget,
            )
            inner.add_folder(top, location)
            self.store.flush()  # while its files are still there

    def _add_table(self, entry: Entry) -> None:
        table = None
        with suppress(Exception):  # the store reads it again, and reports the cause
            table = entry.read()
        if table is None:
            return self.store.add(entry)
        for address, article in table.articles:
            label = f"{entry.label}: {article.title}"
            try:
                self.store.add(article_entry(address, article, label, entry.location, self.base_url))
            except Refused as refusal:
                self.store.summary.fail(label, refusal)
                self.store.unread.add(entry.location)
        if table.articles and table.is_empty:
            return self.store.summary.leave_out(entry.label, table.left_out)
        return self.store.add(replace(entry, read=partial(as_read, table)))


def _types(path: object) -> dict[str, object]:
    return {"path": path, "types": ", ".join(SUFFIXES)}


def _is_noindex(front_page: Path) -> bool:
    """If the front page has `noindex`, the whole site is unlisted, and the mark on a page is ignored."""
    with suppress(OSError, Refused):
        return READERS[".html"](front_page.read_bytes(), ReadingContext()).is_noindex
    return False


def _read_file(
    data: bytes,
    url: str,
    file: Path,
    project: Project,
    location: str,
    include_rules: IncludeRules,
    sheets: dict[str, str],
) -> Document:
    def why_barred(other: Path, text: str) -> str:
        names, from_top = names_of(other, project, file, location), os.path.relpath(other, project.boundary)
        if include_rules.exclusions.bars_from_outside(location, names[0][0], from_top):
            return _("It is excluded.")
        return include_rules.why_barred((location, url), names, [text])

    def read_sheet(href: str) -> str | None:
        sheet = project.style_sheet(href, file)
        sheets[re.split("[?#]", href)[0]] = sha256(sheet) if sheet else ""
        return sheet

    context = ReadingContext(url, file=file, project=project, why_barred=why_barred, read_sheet=read_sheet)
    document = READERS[suffix_of(file.name)](data, context)
    if (
        document.is_noindex
        and location != include_rules.root
        and not _is_noindex(project.root / "index.html")
    ):
        raise LeftOut(noindex_note())
    included = dict.fromkeys(context.included)
    document.includes = [
        names for each in included for names in names_of(each, project, file, location)
    ] or None
    document.title = document.title or storable(_NOTION_ID.sub("", file.stem))
    return document
