"""Visiting one URL, and recording what that shows about its source."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext as _

from provenance.addresses import parse_url
from provenance.errors import Refused
from provenance.ingest.declarations import Declaration, declare
from provenance.ingest.entries import Entry, fingerprint_of, is_read_as_today
from provenance.ingest.fetching import Busy, Disallowed, Fetched, Visitor
from provenance.ingest.linked_sheets import PROVISIONAL, FetchedSheets, LinkedSheets
from provenance.ingest.readers import HTML_SUFFIXES, READERS, suffix_of
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.decoding import decode_page
from provenance.ingest.readers.document import Document, LeftOut
from provenance.ingest.readers.page_links import links_in
from provenance.ingest.readers.publication import NOINDEX, noindex_note
from provenance.ingest.readers.sitemaps import Sitemap, read_sitemap
from provenance.ingest.site_credentials import headers_for
from provenance.ingest.store import Store, mark_seen, note_failure
from provenance.ingest.summary import Summary
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Import, Lead, Source
from provenance.text.characters import storable

RETRY_AFTER_FAILURE = timedelta(hours=1)
_PAGES_COMPARED = 5  # other pages that are fetched before a missing one is withdrawn
_SUFFIX_OF_TYPE = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/pdf": ".pdf",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}
_ERROR_PATH = re.compile(
    r"/(?:maintenance|log-?in|sign[-_]?in|sso|sorry|errors?|40[34]|50[03])(?:[/.]|$)", re.I
)
_ERROR_TITLE = re.compile(
    r"maintenance|unavailable|not found|server error|bad gateway|access denied|just a moment|be right back"
    r"|メンテナンス|見つかりません|エラーが発生",
    re.I,
)
_ERROR_PAGE_CHARACTERS = 600


@dataclass
class Visit:
    url: str = ""  # where it ended; empty if it led nowhere
    html: str = ""
    sitemap: Sitemap | None = None

    @property
    def links(self) -> list[str]:
        return links_in(self.html, self.url) if self.html else []


@dataclass
class PageReader:
    """Visits pages for one run, and counts each source once. Failures go in the summary, except `Busy`."""

    visitor: Visitor
    summary: Summary
    declaration: Declaration = field(default_factory=Declaration)
    started: datetime = field(default_factory=timezone.now)
    login: Import | None = None  # the import whose token or cookie is sent
    withdraws_missing: bool = False  # even if the whole site is missing
    _is_missing: dict[str, bool] = field(default_factory=dict)  # by URL
    _sheets: FetchedSheets = field(default_factory=dict)

    def visit(
        self, url: str, *, may_be_sitemap: bool = False, accepts: Callable[[str], bool] = lambda url: True
    ) -> Visit:
        """`accepts` says whether a redirect's destination is wanted."""
        known = _source(url)
        if known and known.is_barred:
            self.summary.skip(url, _("It was erased, or withdrawn by staff."))
            return Visit()
        try:
            login = self.login or (known.login if known else None)
            page = self.visitor.fetch(url, lambda step: _conditional_headers(step) | headers_for(step, login))
            if page.status in (404, 410) and known:
                self._gone(known, page.status, login)
                return Visit()
            if page.status not in (200, 304):
                raise Refused(_("The server answered HTTP %d.") % page.status)
            if may_be_sitemap and (sitemap := read_sitemap(page.body, page.url)):
                return Visit(page.url, sitemap=sitemap)
            if page.url == url:
                return self._store(page, known, login)
            return self._redirected(page, known, accepts, login)
        except Busy:
            raise
        except Refused as refusal:
            if isinstance(refusal, Disallowed) and not known:
                self.summary.skip(url, refusal)
            else:
                self.fail(url, refusal)
            return Visit()

    def fail(self, url: str, refusal: Refused) -> None:
        self.summary.fail(url, refusal)
        note_failure(url, str(refusal))
        if source := _source(url):
            schedule(source, checked_at=self.started)

    def _redirected(
        self, page: Fetched, known: Source | None, accepts: Callable[[str], bool], login: Import | None
    ) -> Visit:
        if _ERROR_PATH.search(parse_url(page.url).pathname) and not _ERROR_PATH.search(page.redirects[0]):
            raise Refused(_("It redirects to what looks like a login or error page, %s.") % page.url)
        if not known and not accepts(page.url):
            self.summary.skip(page.redirects[0], _("It redirects elsewhere, to %s.") % page.url)
            return Visit()
        stays_internal = known is not None and known.declared_kind == Kind.INTERNAL
        visit = self._store(page, _source(page.url), login, stays_internal)
        if known:
            if not (moved := _source(page.url)) or not moved.is_live:
                raise Refused(_("It redirects to %s, which could not be read.") % page.url)
            self.summary.gone += withdraw(known, until_seen=True)
            Source.objects.filter(pk=known.pk).update(due_at=None, checked_at=self.started)
        return visit

    def _gone(self, source: Source, status: int, login: Import | None) -> None:
        self._is_missing[source.key] = True
        if source.is_live and not self.withdraws_missing and self._is_site_missing(source.key, login):
            self.summary.stopped = _(
                "The site's other pages are missing too, so nothing was withdrawn. If that is intended, "
                "import the site again with --withdraw-missing, or tick Withdraw what is missing."
            )
            raise Refused(self.summary.stopped)
        self.summary.gone += withdraw(source, until_seen=True)
        schedule(source, checked_at=self.started, last_error=_("The server answered HTTP %d.") % status)

    def _is_site_missing(self, url: str, login: Import | None) -> bool:
        """Whether the import's first pages are missing too, as they are after a failed deployment."""
        in_use = Source.objects.filter(withdrawn_at=None, erased_at=None).exclude(key=url).values("key")
        leads = Lead.objects.filter(run__in=Lead.objects.filter(url=url).values("run"), url__in=in_use)
        others = list(leads.order_by("pk").values_list("url", flat=True)[:_PAGES_COMPARED])
        for other in others:
            if other not in self._is_missing:
                try:
                    page = self.visitor.fetch(
                        other, lambda step: _conditional_headers(step) | headers_for(step, login)
                    )
                    self._is_missing[other] = page.status in (404, 410)
                except Busy:
                    raise
                except Refused:
                    self._is_missing[other] = False
            if not self._is_missing[other]:
                return False
        return bool(others)

    def _store(
        self, page: Fetched, known: Source | None, login: Import | None, stays_internal: bool = False
    ) -> Visit:
        if known:
            one = Source.objects.filter(pk=known.pk)
            if stays_internal:
                declare(one, declared_kind=Kind.INTERNAL)
            self.summary.widened += self.declaration.apply(one)
            known.refresh_from_db(fields=["kind"])
            if login:
                one.update(login=login)
        if known and known.checked_at == self.started:
            return stored_visit(known)
        sheets = LinkedSheets(self.visitor, page.url, known, login, self._sheets)
        if page.status == 304:
            if not known or not known.is_live:
                raise Refused(_("The server answered HTTP %d.") % page.status)
            if not sheets.have_changed():
                return self._confirm(known, sheets)
            page = self._in_full(page, login)
        suffix, charset = _suffix(page), page.content_type.get_content_charset()
        if suffix is None:
            reason = _("Content of type %s is not read.") % page.content_type.get_content_type()
            if known:
                raise Refused(reason)
            self.summary.skip(page.url, reason)
            return Visit()
        visit = Visit(page.url, decode_page(page.body, charset) if suffix in HTML_SUFFIXES else "")
        fingerprint = fingerprint_of(page.body)
        alike = Source.objects.filter(fingerprint__in=(fingerprint, PROVISIONAL + fingerprint))
        if not known and alike.filter(key__in=_aliases(page.url)).exists():
            return visit
        store = Store(self.summary, self.declaration, self.started)
        sheets.is_same_page = known is not None and _is_same_page(known, fingerprint, visit.html)
        url, read = page.url, partial(_read, page, suffix, known, sheets.read)
        redirects = [*page.redirects, url] if page.redirects else []
        entry = Entry(url, url, url, url, fingerprint, len(page.body), read, redirects=redirects)
        entry.stays_internal, entry.aliases = stays_internal, () if known else _spellings(url)
        entry.has_new_sheets = (
            known is not None and known.fingerprint == fingerprint and sheets.have_changed()
        )
        store.add(entry)
        store.flush()
        self._report_lost(sheets)
        if source := _source(page.url):
            # Keep the ETag only if this response was stored, or the next 304 would confirm an older capture.
            is_stored = source.fingerprint == fingerprint
            validators = {
                "etag": storable(page.headers.get("ETag", "")[:500]),
                "last_modified": storable(page.headers.get("Last-Modified", "")[:100]),
            }
            changes: dict[str, Any] = validators if is_stored else {}
            if source.is_live and not source.failing_since:
                if sheets.is_incomplete:
                    changes = {"fingerprint": PROVISIONAL + fingerprint}
                changes["sheets"] = sheets.used
            is_in_doubt = sheets.is_incomplete and not known
            schedule(
                source, soon=is_in_doubt, login=login or source.login, checked_at=self.started, **changes
            )
        return visit

    def _confirm(self, known: Source, sheets: LinkedSheets) -> Visit:
        mark_seen(Source.objects.filter(pk=known.pk), checked_at=self.started)
        known.failing_since = None
        schedule(known, sheets=sheets.used)
        self.summary.unchanged += 1
        self.summary.count_kinds({known.kind: 1})
        self._report_lost(sheets)
        return stored_visit(known)

    def _in_full(self, confirmed: Fetched, login: Import | None) -> Fetched:
        """The capture will not do: it is kept through edits to the markup, which a new sheet may act on."""
        page = self.visitor.fetch(confirmed.url, lambda step: headers_for(step, login))
        if page.url != confirmed.url:
            raise Refused(_("It redirects elsewhere, to %s.") % page.url)
        if page.status != 200:
            raise Refused(_("The server answered HTTP %d.") % page.status)
        return replace(page, redirects=confirmed.redirects)

    def _report_lost(self, sheets: LinkedSheets) -> None:
        note = _("A style sheet, which may hide some of the text: %s")
        self.summary.leave_out(sheets.page, (note % url for url in sheets.lost))


def _is_same_page(known: Source, fingerprint: str, html: str) -> bool:
    """A page that has dates, or that an older reader read, has no fingerprint to go by."""
    has_same_text = known.current is not None and bool(html) and known.current.text == html
    return has_same_text or known.fingerprint.removeprefix(PROVISIONAL) == fingerprint


def stored_visit(source: Source) -> Visit:
    is_page = source.current is not None and source.current.method == "html"
    return Visit(source.key, source.current.text if source.current and is_page else "")


def next_refresh(source: Source, *, soon: bool = False) -> datetime | None:
    hours = settings.COUNTERFOIL_REFRESH_HOURS if source.refresh_hours is None else source.refresh_hours
    if hours <= 0 or source.is_barred or not source.is_fetched:
        return None
    interval = timedelta(hours=hours)
    return timezone.now() + (min(interval, RETRY_AFTER_FAILURE) if soon or source.failing_since else interval)


def schedule(source: Source, *, soon: bool = False, **changes: object) -> None:
    Source.objects.filter(pk=source.pk, erased_at=None).update(
        due_at=next_refresh(source, soon=soon), **changes
    )


def _source(url: str) -> Source | None:
    return Source.objects.filter(key=url, role=Source.Role.DOCUMENT).first()


def _conditional_headers(url: str) -> dict[str, str]:
    source = _source(url)
    if not source or not source.is_live or not source.is_fetched or not is_read_as_today(source.fingerprint):
        return {}
    if source.sheets is None:  # only reading it shows which sheets it uses
        return {}
    headers = {"If-None-Match": source.etag, "If-Modified-Since": source.last_modified}
    return {name: value for name, value in headers.items() if value}


def _aliases(url: str) -> set[str]:
    """Other addresses at which servers commonly give the very same page."""
    bare = url.partition("?")[0]
    folder = re.sub(r"index[.\w-]*$", "", bare).rstrip("/")
    return {bare, folder, f"{folder}/", f"{folder}/index.html"} - {url}


def _spellings(url: str) -> set[str]:
    """Addresses that differ from it only by the page's suffix. A query may name another page."""
    stem = re.sub(r"(?:/index)?\.(?:html?|md)$|/$", "", url)
    return {stem + suffix for suffix in ("", "/", ".html", ".md", "/index.html")} - {url}


def _suffix(page: Fetched) -> str | None:
    media_type = page.content_type.get_content_type()
    named = suffix_of(parse_url(page.url).pathname)
    if media_type in _SUFFIX_OF_TYPE:
        return _SUFFIX_OF_TYPE[media_type]
    if named in READERS:
        return named
    if "Content-Type" not in page.headers and page.body.lstrip().startswith(b"<"):
        return ".html"
    if media_type.endswith(("json", "yaml")):
        return ".json"
    return ".txt" if media_type == "text/plain" else None


def _is_unlisted(page: Fetched, document: Document) -> bool:
    """Whether `noindex` leaves this page out. It does not if the import's own start page has it too."""
    is_marked = document.is_noindex or bool(NOINDEX.match(page.headers.get("X-Robots-Tag", "")))
    urls = [page.url, *page.redirects]
    if Import.objects.filter(target__in=urls).update(ignores_noindex=is_marked):
        return False
    return is_marked and not Import.objects.filter(ignores_noindex=True, leads__url__in=urls).exists()


def _read(
    page: Fetched, suffix: str, known: Source | None, read_sheet: Callable[[str], str | None]
) -> Document:
    context = ReadingContext(page.url, page.content_type.get_content_charset(), read_sheet=read_sheet)
    document = READERS[suffix](page.body, context)
    if known and known.current and _is_error_page(document, known):
        raise Refused(_("The server sent what looks like an error page."))
    if _is_unlisted(page, document):
        raise LeftOut(noindex_note())
    name = unquote(PurePosixPath(parse_url(page.url).pathname).stem)
    document.title = document.title or name or page.url
    modified = parse_http_date_safe(page.headers.get("Last-Modified", ""))
    if modified and not document.updated_at:
        document.updated_at = datetime.fromtimestamp(modified, UTC)
    return document


def _is_error_page(document: Document, known: Source) -> bool:
    """Some servers send these with status 200: a short page that has taken on an error's title."""
    headings = next((section.headings for section in document.sections if section.headings), ())
    words = _ERROR_TITLE.search(" ".join((document.title, *headings)))
    before = f"{known.title} {known.current.readable if known.current else ''}".casefold()
    is_short = len(document.readable) < _ERROR_PAGE_CHARACTERS
    return is_short and words is not None and words[0].casefold() not in before
