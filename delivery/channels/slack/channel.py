import hmac
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from delivery.channels.base import ChatAdapter, Sighting, require_signature
from delivery.channels.chat import (
    ATTACHMENT,
    CLOCK_SKEW,
    ChatMessage,
    Choices,
    Event,
    Received,
    Role,
    Scope,
    Thread,
    Webhook,
    listed,
)
from delivery.channels.options import STAFF_USERS
from delivery.channels.protocol import ChannelError, Identity, Outgoing, Post, Traits, credential
from delivery.channels.service import ServiceError
from delivery.channels.slack import blocks, events, mrkdwn
from delivery.channels.slack.api import SlackApi
from delivery.channels.slack.wire import PlacePage, SlackMessage, SlackPage, thread_of, time_of
from provenance.outbound import Reply

SCOPES = (
    "app_mentions:read",
    "channels:history",
    "chat:write",
    "groups:history",
    "im:history",
    "mpim:history",
)
LISTING_SCOPES = ("channels:read", "groups:read", "im:read", "mpim:read")  # only to find lost events
PAGE_SIZE = 200
_GONE = ("channel_not_found", "not_in_channel", "thread_not_found")


class SlackChannel(ChatAdapter):
    service_class = SlackApi
    traits = Traits(
        title="Slack",
        guide="channels/slack.md",
        answer_length=1500,
        options=(
            credential("bot_token", _("Bot token"), _("The Bot User OAuth Token (xoxb-…).")),
            credential("signing_secret", _("Signing secret"), _("From the app's Basic Information.")),
            STAFF_USERS,
        ),
    )

    def identify(self) -> Identity:
        answer = self.service.call("POST", "auth.test").json()
        if not answer.get("user_id"):
            raise ChannelError("Slack did not say whose token this is.")
        return Identity(str(answer["user_id"]), str(answer.get("user", "")))

    def problems(self) -> list[str]:
        reply = self.service.call("POST", "auth.test")
        if not reply.json().get("bot_id"):
            return ["bot_token is a person's token. Use the app's Bot User OAuth Token (xoxb-…)."]
        missing = _missing(SCOPES, reply)
        return [f"bot_token lacks the scope {scope}. Add it and reinstall the app." for scope in missing]

    def doubts(self) -> list[str]:
        missing = ", ".join(_missing(LISTING_SCOPES, self.service.call("POST", "auth.test")))
        doubt = _(
            "Add the scopes %(scopes)s and reinstall the app, or questions asked in an outage are lost."
        )
        return [doubt % {"scopes": missing}] if missing else []

    def compose(self, message: Outgoing) -> Post:
        return blocks.compose(message)

    def publish(self, post: Post) -> Reply:
        return self.service.call("POST", "chat.postMessage", json=post.payload)

    def posted_id(self, post: Post, answer: Mapping[str, Any]) -> object:
        return answer.get("ts")

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        channel = post.address["channel"]
        for item in self._replies(post.address, since - CLOCK_SKEW):
            message = self._to_message(channel, item)
            # With neither key nor id, an earlier message with the same text must not pass for this one.
            is_new = message.key or item.ts == remote_id or message.sent_at >= since.replace(microsecond=0)
            if is_new and self.is_copy(post, message):
                link = f"https://slack.com/archives/{channel}/p{item.ts.replace('.', '')}"
                yield Sighting(item.ts, self.same_text(post.text, message.text), link)

    def authenticate(self, webhook: Webhook) -> None:
        timestamp = webhook.headers.get("X-Slack-Request-Timestamp", "")
        signed = f"v0:{timestamp}:".encode() + webhook.body
        digest = hmac.new(self.options["signing_secret"].encode(), signed, "sha256").hexdigest()
        is_valid = constant_time_compare(webhook.headers.get("X-Slack-Signature", ""), f"v0={digest}")
        require_signature(is_valid, "X-Slack-Signature", timestamp, option="signing_secret")

    def parse(self, webhook: Webhook) -> Received:
        return events.parse(webhook.body)

    def confirm(self, event: Event) -> ChatMessage:
        claim = event.claim
        message = self._to_message(claim["channel"], SlackMessage.model_validate(claim["item"]))
        if "choices" in claim:
            return replace(message, id=event.id, addressed=True, choices=Choices.read(claim["choices"]))
        return replace(message, addressed=message.addressed or claim["mention"])

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        messages = {
            item.ts: self._to_message(address["channel"], item) for item in self._replies(address, since)
        }
        return sorted(messages.values(), key=lambda message: message.sent_at)

    def places(self) -> list[Thread]:
        query = {"types": "public_channel,private_channel,im,mpim", "exclude_archived": "true"}
        read = partial(
            self.service.get_parsed, PlacePage, "users.conversations", "the list", limit=PAGE_SIZE, **query
        )
        try:
            names = [each.id for page in self.service.pages(read) for each in page.channels]
        except ServiceError as error:
            if error.field("error") in ("missing_scope", "invalid_types"):  # `doubts` tells of this
                return []
            raise
        return [Thread(name, Scope.ROOM, {"channel": name}) for name in names]

    def scan(self, address: Mapping[str, Any], *, since: datetime) -> tuple[list[ChatMessage], list[Thread]]:
        channel = address["channel"]
        try:
            if "thread_ts" in address:
                return self.read(address, since=since), []
            roots = list(self._roots(channel, since))[::-1]
        except ServiceError as error:
            if error.field("error") in _GONE:
                return [], []
            raise
        threads = [
            Thread(f"{channel}:{item.ts}", Scope.THREAD, {"channel": channel, "thread_ts": item.ts})
            for item in roots
            if item.latest_reply and time_of(item.latest_reply) >= since
        ]
        return [self._to_message(channel, item) for item in roots if time_of(item.ts) >= since], threads

    def comparable(self, text: str) -> str:
        return mrkdwn.comparable(text)

    def _roots(self, channel: str, since: datetime) -> Iterator[SlackMessage]:
        """Newest first. The last page is taken whole, because an older message may have new replies."""
        query = {"channel": channel, "include_all_metadata": "true", "limit": PAGE_SIZE}
        read = partial(self.service.get_parsed, SlackPage, "conversations.history", "the channel", **query)
        for page in self.service.pages(read):
            yield from page.messages
            if page.messages and time_of(page.messages[-1].ts) < since:
                return

    def _replies(self, address: Mapping[str, Any], since: datetime) -> Iterator[SlackMessage]:
        query = {
            "channel": address["channel"],
            "ts": address["thread_ts"],
            "oldest": f"{since.timestamp():.6f}",
            "inclusive": "true",
            "include_all_metadata": "true",
            "limit": PAGE_SIZE,
        }
        read = partial(self.service.get_parsed, SlackPage, "conversations.replies", "the thread", **query)
        for page in self.service.pages(read):
            yield from (item for item in page.messages if time_of(item.ts) >= since)

    def _to_message(self, channel: str, item: SlackMessage) -> ChatMessage:
        thread, mentions = thread_of(channel, item.thread_ts or item.ts), mrkdwn.mentions(item.text)
        text = mrkdwn.to_plain(mrkdwn.without_mention(item.text, self.user_id)).strip()
        return ChatMessage(
            id=f"{channel}:{item.ts}",
            remote_id=item.ts,
            thread=thread,
            sent_at=time_of(item.ts),
            author_id=item.user or "",
            role=self._role(item, thread.scope),
            text=text or (ATTACHMENT if item.subtype == "file_share" else ""),
            addressed=thread.scope == Scope.DIRECT or self.user_id in mentions,
            mentions=mentions,
            key=item.key,
            edited_at=time_of(item.edited.ts) if item.edited else None,
            recalled=item.subtype == "tombstone",
        )

    def _role(self, item: SlackMessage, scope: Scope) -> Role:
        if item.user == self.user_id:
            return Role.OUR_ACCOUNT
        if not item.is_spoken:
            return Role.AUTOMATON
        # With no list of staff, the AI gives way to anyone who answers in the thread.
        staff = self.listed("staff_users")
        may_answer = scope == Scope.THREAD and (item.user in staff or not staff)
        return Role.STAFF if may_answer else Role.PERSON


def _missing(scopes: tuple[str, ...], reply: Reply) -> list[str]:
    granted = listed(reply.headers.get("X-OAuth-Scopes", " ".join(scopes)))
    return [scope for scope in scopes if scope not in granted]
