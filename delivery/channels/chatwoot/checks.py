"""Mistakes in the set-up that Chatwoot reports to nobody."""

from contextlib import suppress
from ipaddress import ip_address

from django.utils.translation import gettext as _

from delivery.channels.chatwoot.api import ChatwootApi
from delivery.channels.service import ServiceError, fields_of
from provenance.addresses import host_of, parse_url
from provenance.errors import Refused

_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".home.arpa")


def token_problems(api: ChatwootApi) -> list[str]:
    """With any token but the bot's own, our answers would be heard as somebody else's."""
    token = api.options["bot_token"]
    try:
        # A bot's token can read nothing, so it is tried on a conversation that cannot exist.
        api.as_bot("POST", "/conversations/0/toggle_status", {"status": "open"})
    except ServiceError as error:
        if error.status != 404:
            return [f"bot_token: {error}"]
    with suppress(ServiceError):
        api.as_bot("GET", api.bot_path)
        return ["bot_token: this is a user's token. Give the agent bot's."]
    return (
        [] if api.bot().token in (None, token) else ["bot_token: this is not the token of the inbox's bot."]
    )


def webhook_doubts(api: ChatwootApi) -> list[str]:
    doubts = []
    if host := _private_host(api.bot().outgoing_url or ""):
        doubt = _(
            "The bot's webhook is on a private host, %(host)s. "
            "From 4.14, Chatwoot calls it only with SAFE_FETCH_ALLOW_PRIVATE_NETWORK=true."
        )
        doubts.append(doubt % {"host": host})
    match fields_of(api.get("")):
        case {"settings": dict(settings)} if not settings.get("keep_pending_on_bot_failure"):
            doubts.append(
                _(
                    "Set keep_pending_on_bot_failure on the Chatwoot account, "
                    "or a missed webhook gives the conversation to your team without an answer."
                )
            )
    return doubts


def _private_host(url: str) -> str:
    """Judged without a lookup, because a name may resolve differently on Chatwoot's network."""
    try:
        host = host_of(parse_url(url))
    except Refused:
        return ""
    try:
        is_private = not ip_address(host.strip("[]")).is_global
    except ValueError:
        is_private = "." not in host or host.endswith(_LOCAL_DOMAINS)
    return host if is_private else ""
