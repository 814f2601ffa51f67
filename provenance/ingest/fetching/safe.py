"""One GET, to a checked address, within limits of size and time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message

import urllib3
from django.utils.translation import gettext as _

from provenance.addresses import parse_url
from provenance.errors import Refused
from provenance.ingest.fetching.guard import GuardedPool, PrivateAddress
from provenance.outbound import Deadline, TooLarge, read_body

MAX_BYTES = 25_000_000
MAX_SECONDS = 30.0
_MEDIA = ("image/", "audio/", "video/", "font/")


class FetchFailed(Refused):
    """There is no page to read. That says nothing about whether it still exists."""


@dataclass(frozen=True)
class Fetched:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    redirects: tuple[str, ...] = ()  # the URLs that led to `url`, the requested one first

    @property
    def content_type(self) -> Message:
        parsed = Message()
        parsed["Content-Type"] = self.headers.get("Content-Type", "application/octet-stream")
        return parsed


@contextmanager
def explained(url: str) -> Iterator[None]:
    """Turns what can go wrong on the way into a reason, which never holds a header or a credential."""
    host = parse_url(url).hostname
    try:
        yield
    except PrivateAddress:
        reason = _("%s is a private address. To fetch it, list its network in COUNTERFOIL_FETCH_ALLOW.")
        raise FetchFailed(reason % host) from None
    except TooLarge:
        raise FetchFailed(_("It is larger than %d MB.") % (MAX_BYTES // 1_000_000)) from None
    except urllib3.exceptions.SSLError:
        reason = _(
            "The TLS certificate of %s could not be verified. SSL_CERT_FILE names a private authority."
        )
        raise FetchFailed(reason % host) from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        is_slow = isinstance(error, TimeoutError | urllib3.exceptions.TimeoutError)
        if is_slow and not isinstance(error, urllib3.exceptions.NewConnectionError):
            raise FetchFailed(_("%s did not send it within the time limit.") % host) from None
        reason = _("The connection to %(host)s failed (%(error)s).")
        raise FetchFailed(reason % {"host": host, "error": type(error).__name__}) from None


def get(url: str, headers: Mapping[str, str], seconds: float) -> Fetched:
    """Follows no redirect. Only a successful response's body is read."""
    deadline = Deadline(seconds)
    pool = GuardedPool(deadline)
    headers = {"Accept": "text/html, */*;q=0.8", "Accept-Encoding": "gzip", **headers}

    def exchange() -> Fetched:
        with pool, pool.urlopen("GET", url, headers=headers, timeout=seconds, preload_content=False) as reply:
            if reply.status != 200 or reply.headers.get("Content-Type", "").startswith(_MEDIA):
                return Fetched(url, reply.status, reply.headers, b"")
            if (reply.length_remaining or 0) > MAX_BYTES:
                raise TooLarge
            return Fetched(url, reply.status, reply.headers, read_body(reply, MAX_BYTES))

    with explained(url):
        return deadline.run(exchange)
