"""Fetching a web page's style sheets, and what becomes of the page when one cannot be had."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, parse_url
from provenance.errors import Refused
from provenance.ingest.entries import is_read_as_today
from provenance.ingest.fetching import Busy, Disallowed, Fetched, ServerFailing, Visitor
from provenance.ingest.site_credentials import headers_for
from provenance.models import Import, Source
from provenance.text.characters import sha256, storable

# Starts the fingerprint of a page that was read without one of its sheets, so that it is read again.
PROVISIONAL = "provisional:"
_PATIENCE = timedelta(days=1)
_CONDITIONS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
_HTML = re.compile(r"<(?!!--)")


class Sheet(NamedTuple):
    digest: str  # empty if it is missing, blank or out of reach
    conditions: dict[str, str]  # the headers that ask whether it has changed
    text: str | None = None  # None if it is out of reach, or if the server only confirmed it


_OUT_OF_REACH = Sheet("", {})
# One run's answers by URL. A whole origin may be marked as out of reach.
FetchedSheets = dict[str, Sheet | Refused]


@dataclass
class LinkedSheets:
    visitor: Visitor
    page: str
    known: Source | None
    login: Import | None
    fetched: FetchedSheets
    is_same_page: bool = False  # the page itself is as it was
    is_incomplete: bool = False
    used: dict[str, tuple[str, dict[str, str]]] = field(default_factory=dict)  # for `Source.sheets`
    lost: list[str] = field(default_factory=list)

    def have_changed(self) -> bool:
        """Whether an unchanged page has to be read again. Losing a sheet is no reason to show what it hid."""
        if self.known is None or self.known.sheets is None:
            return True
        self.used, self.lost = {}, []
        for url, (digest, conditions) in self.known.sheets.items():
            sheet = self._get(url, Sheet(digest, conditions))
            if sheet.digest not in ("", digest):
                self.used, self.lost = {}, []
                return True
            self.used[url] = (digest, sheet.conditions if sheet.digest else conditions)
            self.lost += [url] if digest and not sheet.digest else []
        return False

    def read(self, href: str) -> str | None:
        """See `ReadingContext.read_sheet`. It raises `Refused` if the page should wait for the sheet."""
        try:
            url = canonical_url(href, self.page)
        except Refused:
            return ""
        sheet, before = self._get(url), (self.known and self.known.sheets) or {}
        is_lost = not sheet.digest and url in before and before[url][0]
        if (is_lost and self.is_same_page) or ((is_lost or sheet.text is None) and self._can_wait_for(href)):
            raise Refused(_("Its style sheet %s could not be fetched.") % url)
        self.used[url] = (sheet.digest, sheet.conditions)
        self.is_incomplete |= sheet.text is None
        return sheet.text

    def _get(self, url: str, seen: Sheet | None = None) -> Sheet:
        """Asks once in a run. With `seen`, the server need not send a sheet that is the same."""
        sheet = self.fetched.get(url) or self.fetched.get(parse_url(url).origin)
        if sheet is None or (isinstance(sheet, Sheet) and sheet.digest and sheet.text is None and not seen):
            try:
                sheet = self._fetch(url, seen)
            except Refused as refusal:
                sheet = refusal
            self.fetched[url] = sheet
        if isinstance(sheet, Refused):
            raise Refused(f"{url}: {sheet}")
        return sheet

    def _fetch(self, url: str, seen: Sheet | None) -> Sheet:
        """Raises for a failure that will pass. Another site may be gone, or behind a firewall, for good."""
        origin, conditions = parse_url(url).origin, {url: seen.conditions if seen else {}}
        try:
            sheet = self.visitor.fetch(
                url, lambda step: conditions.get(step, {}) | headers_for(step, self.login)
            )
        except Disallowed:
            return _OUT_OF_REACH
        except Refused as refusal:
            if isinstance(refusal, Busy | ServerFailing) or origin == parse_url(self.page).origin:
                raise
            self.fetched[origin] = _OUT_OF_REACH
            return _OUT_OF_REACH
        if sheet.status >= 500 or sheet.status == 429:
            raise Refused(_("The server answered HTTP %d.") % sheet.status)
        if sheet.status == 304 and seen:
            return seen
        return _sheet_in(sheet) if sheet.status in (200, 404, 410) else _OUT_OF_REACH

    def _can_wait_for(self, href: str) -> bool:
        """Whether a capture that did not lack this sheet is in use, and has not waited too long."""
        known, now = self.known, timezone.now()
        if not known or not known.is_live or now - (known.failing_since or now) >= _PATIENCE:
            return False
        if known.fingerprint.startswith(PROVISIONAL):
            return href.rpartition("/")[2][:40] not in known.left_out  # whose lines are cut short
        return not known.fingerprint or is_read_as_today(known.fingerprint)  # an older reader did not say


def _sheet_in(response: Fetched) -> Sheet:
    text = response.body.decode(errors="replace").strip()
    # Some servers send their error page with status 200.
    if response.status != 200 or not text or _HTML.match(text):
        return Sheet("", {}, "")
    given = {name: response.headers.get(header, "") for name, header in _CONDITIONS.items()}
    return Sheet(sha256(text), {name: storable(value[:500]) for name, value in given.items() if value}, text)
