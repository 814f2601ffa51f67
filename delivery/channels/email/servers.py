"""Where an account's mail servers are, and what signs in to them. Both are reached only over TLS."""

import time
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from delivery.channels.mail.sending import MailServer, Security
from delivery.channels.protocol import Outcome
from delivery.channels.service import Service, ServiceError, Wire, parsed

USUAL_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}
RENEW_EARLY = 300  # seconds

_tokens: dict[tuple[object, ...], tuple[str, float]] = {}
_new_refresh_tokens: dict[tuple[object, ...], str] = {}


class Grant(Wire):
    access_token: str
    expires_in: float = 3600
    refresh_token: str | None = None


class MailProvider(Service):
    """An account's IMAP and SMTP servers. The only HTTP call that it makes renews an OAuth token."""

    name = "OAuth"
    refusals = (400, 401, 403)
    cause_fields = ("error", "error_description")

    def server(self, option: str) -> MailServer:
        url, token = urlsplit(self.options[option]), self._token()
        try:
            host, port = url.hostname or "", url.port or USUAL_PORTS[url.scheme]
        except (KeyError, ValueError):
            raise ServiceError(f"{option} is not the URL of a mail server.", Outcome.REFUSED) from None
        if not (token or self.options.get("password")):
            raise ServiceError(_("The account needs a password, or OAuth credentials."), Outcome.REFUSED)
        security: Security = "tls" if url.scheme.endswith("s") else "starttls"
        user = self.options.get("user") or self.options["address"]
        return MailServer(host, port, security, user, self.options.get("password", ""), token)

    def renewed(self) -> dict[str, str]:
        """Microsoft ends a refresh token after 90 days, and sends its successor with every access token."""
        replacement = _new_refresh_tokens.pop(self._cache_key(), "")
        return {"refresh_token": replacement} if replacement else {}

    def _cache_key(self) -> tuple[object, ...]:
        return (self.config.base_url, *sorted(self.options.items()))

    def _token(self) -> str:
        if not self.options.get("oauth_url"):
            return self.options.get("access_token", "")
        credentials = self._cache_key()
        token, renew_at = _tokens.get(credentials, ("", 0))
        if not token or time.time() >= renew_at:
            grant = self._grant()
            # The first grant's is ignored: storing it would make every process start again, for ever.
            if token and grant.refresh_token:
                _new_refresh_tokens[credentials] = grant.refresh_token
            token = grant.access_token
            _tokens[credentials] = token, time.time() + grant.expires_in - RENEW_EARLY
        return token

    def _grant(self) -> Grant:
        """With no refresh token the application signs in as itself, which Microsoft 365 allows."""
        url = urlsplit(self.options["oauth_url"])
        self.site = f"{url.scheme}://{url.netloc}"
        form = {name: self.options.get(name) for name in ("client_id", "client_secret", "refresh_token")}
        form["grant_type"] = "refresh_token" if form["refresh_token"] else "client_credentials"
        form["scope"] = self.options.get("oauth_scope")
        return parsed(Grant, self.call("POST", url.path, data=form).json(), "the OAuth token")
