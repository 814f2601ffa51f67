"""Which other sites' pages may call the chat API: those that the operator lists, and those that staff do."""

from contextlib import suppress

from django.conf import settings
from django.db import Error
from django.http import HttpResponseBase
from django.utils.cache import patch_vary_headers

from delivery.models import Account
from provenance.addresses import parse_url
from provenance.errors import Refused

ANY_SITE = "*"
_CORS_HEADERS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key",
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    "Access-Control-Expose-Headers": "Retry-After",
    "Access-Control-Max-Age": "7200",
}


def allow_listed_origin(origin: str, response: HttpResponseBase) -> None:
    """Credentials are never allowed, so no cookie travels with the widget's calls."""
    patch_vary_headers(response, ["Origin"])
    if allowed := allowed_as(origin):
        response["Access-Control-Allow-Origin"] = allowed
        for name, value in _CORS_HEADERS.items():
            response[name] = value


def allowed_as(origin: str) -> str:
    """The entry that allows it: itself or `ANY_SITE`. Empty if none does."""
    if not origin:
        return ""
    allowed = {as_origin(entry) for entry in settings.COUNTERFOIL_WIDGET_ORIGINS}
    if allowed.isdisjoint([origin, ANY_SITE]):
        allowed = _allowed_in_the_desk()
    return next((entry for entry in (ANY_SITE, origin) if entry in allowed), "")


def as_origin(entry: str) -> str:
    """The origin as a browser spells it, despite capitals, a path or no scheme. Empty if it is invalid."""
    entry = entry.strip()
    if entry == ANY_SITE:
        return entry
    with suppress(Refused):
        origin = parse_url(entry if "://" in entry else f"https://{entry}").origin
        return "" if ANY_SITE in origin else origin
    return ""


def _allowed_in_the_desk() -> set[str]:
    """Read each time, so that every process follows a change at once."""
    with suppress(Error):  # the response may be the one that says that the database is away
        return set(" ".join(Account.objects.filter(name="web").values_list("sites", flat=True)).split())
    return set()
