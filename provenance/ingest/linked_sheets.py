"""Fetching a web page's style sheets, and what becomes of the page when one cannot be had."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, parse_url
from provenance.errors import Refused
from provenance.ingest.entries import is_read_as_today
from provenance.ingest.fetching import Busy, Disallowed, ServerFailing, Visitor
from provenance.ingest.site_credentials import headers_for
from provenance.models import Import, Source

# Starts the fingerprint of a page that was read without one of its sheets, so that it is read again.
PROVISIONAL = "provisional:"
_PATIENCE = timedelta(days=1)


@dataclass
class LinkedSheets:
    visitor: Visitor
    page: str
    known: Source | None
    login: Import | None
    fetched: dict[str, str | None]  # in this run, by URL. None marks a URL or a whole origin as out of reach.
    is_incomplete: bool = False

    def read(self, href: str) -> str | None:
        """See `ReadingContext.read_sheet`. It raises `Refused` if the page should wait for the sheet."""
        try:
            url = canonical_url(href, self.page)
        except Refused:
            return ""
        if url not in self.fetched and parse_url(url).origin not in self.fetched:
            self.fetched[url] = self._fetch(url)
        if (sheet := self.fetched.get(url)) is not None:
            return sheet
        if self._can_wait_for(href):
            raise Refused(_("Its style sheet %s could not be fetched.") % url)
        self.is_incomplete = True
        return None

    def _fetch(self, url: str) -> str | None:
        """Raises for a failure that will pass. Another site may be gone, or behind a firewall, for good."""
        origin = parse_url(url).origin
        try:
            sheet = self.visitor.fetch(url, lambda step: headers_for(step, self.login))
        except Disallowed:
            return None
        except Busy:
            raise
        except Refused as refusal:
            if isinstance(refusal, ServerFailing) or origin == parse_url(self.page).origin:
                raise Refused(f"{url}: {refusal}") from None
            self.fetched[origin] = None
            return None
        if sheet.status >= 500 or sheet.status == 429:
            raise Refused(f"{url}: " + _("The server answered HTTP %d.") % sheet.status)
        return sheet.body.decode(errors="replace") if sheet.status in (200, 404, 410) else None

    def _can_wait_for(self, href: str) -> bool:
        """Whether a capture that did not lack this sheet is in use, and has not waited too long."""
        known, now = self.known, timezone.now()
        if not known or not known.is_live or now - (known.failing_since or now) >= _PATIENCE:
            return False
        if known.fingerprint.startswith(PROVISIONAL):
            return href.rpartition("/")[2][:40] not in known.left_out  # whose lines are cut short
        return not known.fingerprint or is_read_as_today(known.fingerprint)  # an older reader did not say
