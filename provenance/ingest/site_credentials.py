"""The token or cookie that a private site asks for. It goes to that site's own origin and nowhere else."""

import os
from base64 import b64encode
from contextlib import suppress

from django.utils.translation import gettext as _

from provenance.addresses import parse_url
from provenance.credentials import seal, unseal
from provenance.errors import Refused
from provenance.models import Import


def login_headers(token: str = "", cookie: str = "") -> dict[str, str]:
    """As they are stored: encrypted, or with `env:NAME` not yet looked up."""
    headers = {
        name: value.strip() for name, value in (("Authorization", token), ("Cookie", cookie)) if value.strip()
    }
    for value in headers.values():
        _looked_up(value)
    return {name: seal(value) for name, value in headers.items()}


def is_same_login(stored: dict[str, str], given: dict[str, str]) -> bool:
    """Encrypting one credential twice gives two texts."""
    with suppress(Refused):
        return stored.keys() == given.keys() and all(
            unseal(stored[key]) == unseal(given[key]) for key in given
        )
    return False


def headers_for(url: str, login: Import | None) -> dict[str, str]:
    if not login or parse_url(url).origin != parse_url(login.target.removeprefix("git+")).origin:
        return {}
    headers = {name: _looked_up(unseal(value)) for name, value in login.headers.items()}
    if (token := headers.get("Authorization")) and " " not in token:
        # GitHub and GitLab take a token as any user's password. Bitbucket needs `user:token`.
        pair = token if ":" in token else f"token:{token}" if login.scope == Import.Coverage.GIT else ""
        headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}" if pair else f"Bearer {token}"
    return headers


def _looked_up(value: str) -> str:
    if value.startswith("env:"):
        name = value.removeprefix("env:")
        if not (value := os.environ.get(name, "").strip()):
            raise Refused(_("The environment variable %s is not set.") % name)
    if not (value.isascii() and value.isprintable()):
        raise Refused(_("A token or cookie is one line of ASCII characters."))
    return value
