"""One GET, to a checked address, within limits of size and time."""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from email.message import Message
from typing import Any

import requests
import urllib3
from AntiSSRF import AntiSSRFError, AntiSSRFPolicy, PolicyConfigOptions
from AntiSSRF._antissrf_agent import _AntiSSRFAdapter
from django.conf import settings
from django.utils.translation import gettext as _

from provenance.addresses import parse_url
from provenance.outbound import USER_AGENT, require_no_transaction
from provenance.runtime.errors import Refused

MAX_BYTES = 25_000_000
MAX_SECONDS = 30.0
_MEDIA = ("image/", "audio/", "video/", "font/")


class FetchFailed(Refused):
    """There is no page to read. That says nothing about whether it still exists."""


class _TooLarge(Exception):
    pass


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


class _Adapter(_AntiSSRFAdapter):
    def add_headers(self, request: requests.PreparedRequest, **options: Any) -> None:
        # The library leaves the port out, and servers build their redirects from this header.
        request.headers["Host"] = parse_url(request.url or "").host


class Fetcher:
    """Connects only to the address that it checked, and takes no proxy, cookie or login from anywhere."""

    def __init__(self) -> None:
        policy = AntiSSRFPolicy(PolicyConfigOptions.EXTERNAL_ONLY_LATEST)
        policy.allow_plain_text_http = True
        policy.add_xff_header = False
        for network in filter(None, map(str.strip, settings.COUNTERFOIL_FETCH_ALLOW)):
            try:
                policy.add_allowed_addresses([network])
            except AntiSSRFError:
                raise Refused(
                    _("COUNTERFOIL_FETCH_ALLOW holds %r, which is not a network like 10.0.0.0/8.") % network
                ) from None
        # Used without a session, which would read a redirect's whole body, however large.
        self._adapter = _Adapter(policy)

    def close(self) -> None:
        self._adapter.close()

    def get(self, url: str, headers: Mapping[str, str], seconds: float) -> Fetched:
        """Follows no redirect. Only a successful response's body is read."""
        require_no_transaction()
        outcome: Future[Fetched] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._get(url, headers, seconds))
            except Exception as error:
                outcome.set_exception(error)

        # Socket timeouts bound neither a name lookup nor headers that trickle in; waiting on a thread does.
        threading.Thread(target=work, daemon=True).start()
        host = parse_url(url).hostname
        try:
            return outcome.result(seconds)
        except AntiSSRFError:
            reason = _("%s is a private address. To fetch it, list its network in COUNTERFOIL_FETCH_ALLOW.")
            raise FetchFailed(reason % host) from None
        except _TooLarge:
            raise FetchFailed(_("It is larger than %d MB.") % (MAX_BYTES // 1_000_000)) from None
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise FetchFailed(_("%s did not send it within the time limit.") % host) from None
        except requests.exceptions.SSLError:
            raise FetchFailed(_("The TLS certificate of %s could not be verified.") % host) from None
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            reason = _("The connection to %(host)s failed (%(error)s).")
            raise FetchFailed(reason % {"host": host, "error": type(error).__name__}) from None

    def _get(self, url: str, headers: Mapping[str, str], seconds: float) -> Fetched:
        deadline = time.monotonic() + seconds
        usual = {"User-Agent": USER_AGENT, "Accept": "text/html, */*;q=0.8", "Accept-Encoding": "gzip"}
        request = requests.Request("GET", url, headers={**usual, **headers}).prepare()
        with self._adapter.send(request, stream=True, timeout=seconds) as response:
            body = bytearray()
            if response.status_code == 304:
                response.raw.drain_conn()  # it has no body, and the connection can be used again
            elif response.status_code == 200 and not response.headers.get("Content-Type", "").startswith(
                _MEDIA
            ):
                if (response.raw.length_remaining or 0) > MAX_BYTES:
                    raise _TooLarge
                while chunk := response.raw.read1(65536, decode_content=True):
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise _TooLarge
                    if time.monotonic() > deadline:
                        raise TimeoutError
            return Fetched(url, response.status_code, response.headers, bytes(body))
