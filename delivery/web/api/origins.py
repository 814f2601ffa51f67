"""Which other sites' pages may call the chat API."""

from functools import lru_cache

from django.conf import settings
from django.http import HttpResponseBase
from django.utils.cache import patch_vary_headers

from provenance.addresses import parse_url
from provenance.runtime.errors import Refused

_CORS_HEADERS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key",
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    "Access-Control-Expose-Headers": "Retry-After",
    "Access-Control-Max-Age": "7200",
}


def allow_listed_origin(origin: str, response: HttpResponseBase) -> None:
    """Credentials are never allowed, so no cookie travels with the widget's calls."""
    patch_vary_headers(response, ["Origin"])
    allowed = {_as_origin(entry) for entry in settings.COUNTERFOIL_WIDGET_ORIGINS}
    if origin and (origin in allowed or "*" in allowed):
        response["Access-Control-Allow-Origin"] = "*" if "*" in allowed else origin
        for name, value in _CORS_HEADERS.items():
            response[name] = value


@lru_cache
def _as_origin(entry: str) -> str:
    """Spelled as a browser would, however it was typed: capitals, a final slash, no scheme."""
    entry = entry.strip()
    try:
        return entry if entry == "*" else parse_url(entry if "://" in entry else f"https://{entry}").origin
    except Refused:
        return ""
