"""The Web API, and what its errors say about a post. Slack's own SDK resends, so it is not used."""

from typing import Any

from delivery.channels.protocol import Outcome
from delivery.channels.service import Service, fields_of
from provenance.outbound import Reply

_RATE_LIMITED = {"ratelimited", "rate_limited"}
_REFUSED = {
    *("not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive", "missing_scope"),
    *("no_permission", "ekm_access_denied", "team_not_found", "message_limit_exceeded"),
    *("channel_not_found", "not_in_channel", "is_archived"),
    *("cannot_reply_to_message", "messages_tab_disabled"),
    *("no_text", "invalid_arguments", "invalid_blocks", "invalid_blocks_format"),
    *("msg_too_long", "msg_blocks_too_long"),
    *("invalid_metadata_format", "invalid_metadata_schema", "metadata_too_large"),
    "metadata_must_be_sent_from_app",
}


class SlackApi(Service):
    name, site, prefix = "Slack", "https://slack.com", "/api/"
    cause_fields = ("error", "needed")
    usual_pause = 30

    def credentials(self) -> dict[str, Any]:
        token = self.options["bot_token"]
        return {
            "headers": {"Authorization": f"Bearer {token}", "Content-Type": "application/json; charset=utf-8"}
        }

    def outcome(self, reply: Reply) -> Outcome:
        answer = fields_of(reply) if reply.status == 200 else {}
        name = str(answer.get("error"))
        if answer.get("ok") is True:
            return Outcome.ACCEPTED
        if reply.status == 429 or name in _RATE_LIMITED:
            return Outcome.NOT_NOW
        is_blocked = name.startswith("restricted_action") or name.endswith("_sharing_blocked")
        return Outcome.REFUSED if is_blocked or name in _REFUSED else Outcome.UNKNOWN
