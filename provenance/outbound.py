"""HTTP to services that the operator configured: one try, no redirects, a total deadline, a size cap.

URLs that come from users or pages go through `provenance.ingest.fetching` instead.
"""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import requests
import urllib3
from django.db import connection

USER_AGENT = "Counterfoil/1"
MAX_REPLY_BYTES = 10_000_000


class NoReply(Exception):
    """No complete reply arrived, so the request may or may not have been carried out.

    The message never holds the URL, which can carry a credential.
    """


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        """The parsed body, or None when it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


def call(method: str, url: str, *, timeout: float, **request: Any) -> Reply:
    """Makes one request. `request` takes the keywords of `requests`: params, headers, json, data, auth."""
    require_no_transaction()
    deadline = time.monotonic() + timeout
    try:
        with requests.Session() as session:
            session.headers["User-Agent"] = USER_AGENT
            response = session.request(
                method, url, timeout=timeout, allow_redirects=False, stream=True, **request
            )
            body = bytearray()
            while chunk := response.raw.read1(65536, decode_content=True):
                body += chunk
                if time.monotonic() > deadline:
                    raise NoReply(f"no complete reply within {timeout:g} s")
                if len(body) > MAX_REPLY_BYTES:
                    raise NoReply(f"the reply is larger than {MAX_REPLY_BYTES:,} bytes")
            return Reply(response.status_code, response.headers, bytes(body))
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise NoReply(f"no reply within {timeout:g} s") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise NoReply(f"the connection failed ({type(error).__name__})") from None


def require_no_transaction() -> None:
    """A call inside a transaction could be rolled back after it happened, and would hold locks meanwhile."""
    if any(not getattr(block, "_from_testcase", False) for block in connection.atomic_blocks):
        raise RuntimeError("A network call may not run inside a database transaction.")
