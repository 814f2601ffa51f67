"""HTTP to services that the operator configured: one try, no redirects, a total deadline, a size cap.

URLs that come from users or pages go through `provenance.ingest.fetching`, which checks their address first
and uses the same `Deadline`.
"""

import json
import socket
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import requests
import urllib3
from django.db import connection
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from provenance.version import VERSION

T = TypeVar("T")

USER_AGENT = f"Counterfoil/{VERSION.partition('.')[0]}"
MAX_REPLY_BYTES = 10_000_000


class NoReply(Exception):
    """No complete reply arrived, so the request may or may not have been carried out.

    The message never holds the URL, which can carry a credential.
    """


class TooLarge(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def asked_wait(self) -> float:
        """The seconds that the server wants before another try, or 0."""
        with suppress(KeyError, ValueError):
            return int(self.headers["Retry-After-Ms"]) / 1000
        with suppress(KeyError, ValueError):
            return float(self.headers["Retry-After"])
        with suppress(KeyError, ValueError, OverflowError, InvalidHeader):
            return Retry().parse_retry_after(self.headers["Retry-After"])  # a date
        return 0

    def json(self) -> Any:
        """The parsed body, or None when it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


def call(method: str, url: str, *, timeout: float, **request: Any) -> Reply:
    """Makes one request. `request` takes the keywords of `requests`: params, headers, json, data, auth.

    It is over after `timeout` seconds, whatever the server does, and nothing is sent later.
    """
    deadline = Deadline(timeout)

    def exchange() -> Reply:
        with (
            _Session(deadline) as session,
            session.request(
                method, url, timeout=timeout, allow_redirects=False, stream=True, **request
            ) as response,
        ):
            return Reply(response.status_code, response.headers, read_body(response.raw, MAX_REPLY_BYTES))

    try:
        return deadline.run(exchange)
    except TooLarge:
        raise NoReply(f"the reply is larger than {MAX_REPLY_BYTES:,} bytes") from None
    except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
        raise NoReply(f"no reply within {timeout:g} s") from None
    except (UnicodeEncodeError, requests.exceptions.InvalidHeader):
        raise NoReply("its token or key holds a character that cannot be sent, such as “…”") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise NoReply(f"the connection failed ({type(error).__name__})") from None


def read_body(response: urllib3.BaseHTTPResponse, most_bytes: int) -> bytes:
    """The limit applies after decompression."""
    body = bytearray()
    while chunk := response.read1(65536, decode_content=True):
        body += chunk
        if len(body) > most_bytes:
            raise TooLarge
    return bytes(body)


class Deadline:
    """Ends one HTTP exchange in time and closes its socket, even one that connects later."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._is_over = False
        self._socket: socket.socket | None = None

    def run(self, exchange: Callable[[], T]) -> T:
        """Raises `TimeoutError` when the time is up. `exchange` must pass its pool through `watch`."""
        require_no_transaction()
        outcome = Future[T]()

        def work() -> None:
            try:
                outcome.set_result(exchange())
            except Exception as error:
                outcome.set_exception(error)

        # Socket timeouts bound neither a name lookup nor headers that trickle in; waiting on a thread does.
        threading.Thread(target=work, name="outbound", daemon=True).start()
        try:
            return outcome.result(self._seconds)
        finally:
            self._hang_up()

    def watch(self, pool: Any) -> Any:
        """Has a urllib3 connection pool report the socket that it opens."""
        hold = self._hold

        class WatchedConnection(pool.ConnectionCls):
            def connect(self) -> None:
                super().connect()
                hold(self.sock.fileno())

        pool.ConnectionCls = WatchedConnection
        return pool

    def _hold(self, descriptor: int) -> None:
        with self._lock:
            if self._is_over:
                raise TimeoutError
            # A duplicate, so that the descriptor cannot pass to another connection before we hang up.
            self._socket = socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM)

    def _hang_up(self) -> None:
        with self._lock:
            self._is_over = True
            if self._socket:
                with self._socket, suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)


class _Session(requests.Session):
    """Takes proxies and certificate authorities from the environment, but no login."""

    def __init__(self, deadline: Deadline) -> None:
        class WatchedAdapter(HTTPAdapter):
            def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
                return deadline.watch(super().get_connection_with_tls_context(*args, **options))

        super().__init__()
        self.headers["User-Agent"] = USER_AGENT
        self.mount("http://", WatchedAdapter())
        self.mount("https://", WatchedAdapter())

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        self.trust_env = False  # or an entry in .netrc would replace the configured token
        prepared = super().prepare_request(request)
        self.trust_env = True
        return prepared

    def get_redirect_target(self, response: requests.Response) -> None:
        """Even a redirect that is not followed would otherwise be read whole, however large."""


def is_in_transaction() -> bool:
    return connection.in_atomic_block


def require_no_transaction() -> None:
    """A call inside a transaction could be rolled back after it happened, and would hold locks meanwhile."""
    if is_in_transaction():
        raise RuntimeError("A network call may not run inside a database transaction.")
