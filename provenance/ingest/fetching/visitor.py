"""Fetching politely: robots.txt, a steady pace and Retry-After, on every step of a redirect."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from protego import Protego
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from provenance.addresses import canonical_url, parse_url
from provenance.ingest.fetching import safe
from provenance.ingest.fetching.guard import allowed_networks
from provenance.ingest.fetching.safe import Fetched, FetchFailed
from provenance.outbound import USER_AGENT

# A site may have copied either into its robots.txt from its log. Plain "Counterfoil" matches too.
_ROBOT_NAMES = f"{USER_AGENT} Counterfoil/1"
MAX_REDIRECTS = 10
MAX_WAIT_SECONDS = 30  # a longer wait pauses the work and holds no worker
MAX_PAUSE_SECONDS = 24 * 3600
RETRIES = 2
MAX_ROBOTS_BYTES = 512_000
_REDIRECTS = (301, 302, 303, 307, 308)


class Busy(FetchFailed):
    def __init__(self, seconds: float) -> None:
        super().__init__(_("The server asks for a pause of %d seconds.") % round(seconds))
        self.until: datetime = timezone.now() + timedelta(seconds=seconds)


class Disallowed(FetchFailed):
    pass


class ServerFailing(FetchFailed):
    """The server is there, and says that it cannot answer for now."""


class Visitor:
    """Remembers each site's rules for one run. `seconds` limits the whole run."""

    def __init__(self, seconds: float = float("inf")) -> None:
        allowed_networks()  # a mistake in the setting stops the run, and is not blamed on each page
        self._deadline = time.monotonic() + seconds
        self._robots: dict[str, Protego] = {}
        self._not_before: dict[str, float] = {}
        self._page_seconds = 0.0

    def fetch(self, url: str, headers_for: Callable[[str], Mapping[str, str]]) -> Fetched:
        """The final response, whatever its status. `headers_for` is asked at each step of a redirect."""

        def checked_headers(step: str) -> Mapping[str, str]:
            if not self._rules(parse_url(step).origin).can_fetch(step, _ROBOT_NAMES):
                raise Disallowed(_("The site's robots.txt does not allow fetching %s.") % step)
            return headers_for(step)

        self._page_seconds = safe.MAX_SECONDS
        return self._follow(canonical_url(url), checked_headers)

    def pauses(self) -> dict[str, datetime]:
        """The sites that asked to be left alone for longer than this run waits, and until when."""
        waits = {origin: moment - time.monotonic() for origin, moment in self._not_before.items()}
        return {origin: Busy(wait).until for origin, wait in waits.items() if wait > MAX_WAIT_SECONDS}

    def _follow(self, url: str, headers_for: Callable[[str], Mapping[str, str]]) -> Fetched:
        chain: list[str] = []
        while True:
            response = self._get(url, headers_for(url))
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return replace(response, redirects=tuple(chain))
            chain.append(url)
            # Headers arrive as Latin-1, but servers write unescaped paths in UTF-8.
            url = canonical_url(response.headers["Location"].encode("latin-1").decode(errors="replace"), url)
            if url in chain:
                raise FetchFailed(_("It redirects in a loop."))
            if len(chain) > MAX_REDIRECTS:
                raise FetchFailed(_("It redirects more than %d times.") % MAX_REDIRECTS)

    def _get(self, url: str, headers: Mapping[str, str]) -> Fetched:
        origin = parse_url(url).origin
        for attempt in range(RETRIES + 1):
            self._wait_for(origin)
            began = time.monotonic()
            seconds = min(self._page_seconds, self._deadline - began)
            if seconds <= 0:
                raise FetchFailed(_("%s did not send it within the time limit.") % origin)
            response = safe.get(url, headers, seconds)
            self._page_seconds -= time.monotonic() - began
            pause = _pause_asked(response, attempt)
            self._not_before[origin] = max(began + self._delay(origin), time.monotonic() + (pause or 0))
            # After a long 429 the page is still to be had, so that goes round again and becomes `Busy`.
            if pause is None or (pause > MAX_WAIT_SECONDS and response.status == 503):
                break
        return response

    def _wait_for(self, origin: str) -> None:
        now = time.monotonic()
        wait = self._not_before.get(origin, now) - now
        if wait > 0:
            if wait > min(MAX_WAIT_SECONDS, self._deadline - now):
                raise Busy(wait)
            time.sleep(wait)

    def _delay(self, origin: str) -> float:
        rules = self._robots.get(origin)
        asked = [settings.COUNTERFOIL_CRAWL_DELAY]
        if rules is not None:
            rate = rules.request_rate(_ROBOT_NAMES)
            asked += [
                rules.crawl_delay(_ROBOT_NAMES) or 0,
                rate.seconds / max(rate.requests, 1) if rate else 0,
            ]
        return min(max(asked), MAX_PAUSE_SECONDS)

    def _rules(self, origin: str) -> Protego:
        if origin not in self._robots:
            response = self._follow(f"{origin}/robots.txt", lambda url: {})
            # RFC 9309: with no file everything is allowed, and with a failing server nothing is.
            if response.status >= 500 or response.status == 429:
                raise ServerFailing(_("The server answered HTTP %d for robots.txt.") % response.status)
            self._robots[origin] = Protego.parse(
                response.body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace")
            )
        return self._robots[origin]


def _pause_asked(response: Fetched, attempt: int) -> float | None:
    if response.status not in (429, 503):
        return None
    try:
        return min(Retry().parse_retry_after(response.headers.get("Retry-After", "")), MAX_PAUSE_SECONDS)
    except (InvalidHeader, ValueError, OverflowError):
        return 2.0**attempt if response.status == 429 else None
