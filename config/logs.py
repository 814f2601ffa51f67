"""Log lines that say which request or job they belong to, and that hold no secret."""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.encoding import escape_uri_path

logger = logging.getLogger(__name__)

GIVEN_REQUEST_ID = re.compile(r"[\w.-]{8,64}", re.ASCII)
SECRET_NAME = re.compile(r"(KEY|SECRET|TOKEN|PASSWORD|WEBHOOK_URL)$")
SHORTEST_SECRET = 6  # anything shorter would match ordinary words
# A password in an address, a query string, and a credential in a header.
SECRET_SHAPES = re.compile(r"(?<=://)[^\s/]+(?=@)|(?<=\?)[\w.%-]+=[^\s'\"]+|(?<=Bearer )[^\s'\"]+")

_context: ContextVar[dict[str, str] | None] = ContextVar("log_context", default=None)


@contextmanager
def log_context(**fields: str) -> Iterator[None]:
    token = _context.set(fields)
    try:
        yield
    finally:
        _context.reset(token)


class Formatter(logging.Formatter):
    """Writes only the fields that it knows. A library's extras can hold a whole request."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _without_secrets(record.getMessage()),
            **(_context.get() or {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _without_secrets(self.formatException(record.exc_info))
        if self.as_json:
            return json.dumps(line, default=str)
        return f"{line['level']} {line['message']}\n{line.get('exception', '')}".rstrip()


def _without_secrets(text: str) -> str:
    secrets = [
        settings.SECRET_KEY,
        *(os.environ[name].strip() for name in os.environ if SECRET_NAME.search(name)),
    ]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return SECRET_SHAPES.sub("***", text)


def log_requests(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if GIVEN_REQUEST_ID.fullmatch(given) else uuid4().hex
        started = time.monotonic()
        with log_context(request_id=request_id):
            response = get_response(request)
            status = response.status_code
            # Every open chat polls, which would bury everything else.
            routine = (
                request.method == "GET" and status < 400 and request.path.startswith(("/api/", "/static/"))
            )
            logger.log(
                logging.DEBUG if routine else logging.INFO,
                "%s %s %d",
                request.method,
                escape_uri_path(request.path[:300]),
                status,
                extra={"fields": {"status": status, "ms": round((time.monotonic() - started) * 1000)}},
            )
        response["X-Request-ID"] = request_id
        return response

    return middleware
