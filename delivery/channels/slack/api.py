"""Calls to the Web API, and what its errors say about a post. Slack's own SDK resends, so it is not used."""

from collections.abc import Mapping
from typing import Any

from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from provenance import outbound

DEFAULT_PAUSE = 30
_RATE_LIMITED = {"ratelimited", "rate_limited"}
_REFUSED = {
    *("not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive", "missing_scope"),
    *("channel_not_found", "not_in_channel", "is_archived", "cannot_reply_to_message"),
    *("no_text", "invalid_blocks", "msg_blocks_too_long"),
    *("invalid_metadata_format", "invalid_metadata_schema", "metadata_too_large"),
}


class SlackFailure(ChannelError):
    """A call that did not succeed. Without a name, nobody knows whether it was carried out."""

    def __init__(self, detail: str, name: str = "", retry_after: float = DEFAULT_PAUSE) -> None:
        super().__init__(f"Slack: {detail}")
        self.name = name
        self.retry_after = retry_after

    @property
    def outcome(self) -> Outcome:
        if self.name in _RATE_LIMITED:
            return Outcome.NOT_NOW
        refused = self.name in _REFUSED or self.name.startswith("restricted_action")
        return Outcome.REFUSED if refused else Outcome.UNKNOWN


def call(config: ChannelConfig, verb: str, method: str, **request: Any) -> outbound.Reply:
    """Returns a reply whose body is a JSON object that says `ok`."""
    token = config.options["bot_token"]
    try:
        reply = outbound.call(
            verb,
            f"{config.base_url.rstrip('/') or 'https://slack.com'}/api/{method}",
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json; charset=utf-8"},
            timeout=config.timeout,
            **request,
        )
    except outbound.NoReply as error:
        raise SlackFailure(str(error)) from None
    if reply.status == 429:
        raise SlackFailure("ratelimited", "ratelimited", _pause(reply.headers))
    answer = reply.json()
    if reply.status != 200 or not isinstance(answer, dict):
        raise SlackFailure(f"HTTP {reply.status} without a usable reply")
    if answer.get("ok") is not True:
        name = str(answer.get("error", "")).replace(token, "[secret]")[:100]
        needed = f" (needs {answer['needed']})" if "needed" in answer else ""
        raise SlackFailure(f"{name or 'an unnamed error'}{needed}", name, _pause(reply.headers))
    return reply


def _pause(headers: Mapping[str, str]) -> float:
    seconds = headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else DEFAULT_PAUSE
