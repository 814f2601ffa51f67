import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from pydantic import ValidationError

from delivery.channels.chat import (
    ATTACHMENT,
    CLOCK_SKEW,
    ChatMessage,
    Choices,
    Event,
    Received,
    Role,
    Scope,
    Webhook,
    listed,
)
from delivery.channels.protocol import (
    ChannelConfig,
    ChannelError,
    Identity,
    Lookup,
    Outcome,
    Outgoing,
    Post,
    Presence,
    Sent,
    Traits,
)
from delivery.channels.slack import api, blocks, events, markup
from delivery.channels.slack.wire import SlackItem, SlackPage, moment, thread_of

SCOPES = (
    "app_mentions:read",
    "channels:history",
    "chat:write",
    "groups:history",
    "im:history",
    "mpim:history",
)
PAGE_SIZE = 200
MAX_PAGES = 100

_owners: dict[tuple[str, str], str] = {}


class SlackChannel:
    traits = Traits(
        required_options=("bot_token", "signing_secret"),
        optional_options=("staff_users",),
        secret_options=("bot_token", "signing_secret"),
        answer_length=1500,
    )

    def __init__(self, config: ChannelConfig) -> None:
        if missing := [name for name in self.traits.required_options if not config.options.get(name)]:
            raise ChannelError(f"Missing options: {', '.join(missing)}")
        self.config = config
        self.staff = listed(config.options.get("staff_users", ""))

    @property
    def bot(self) -> str:
        """Asked once per process: a token never changes its owner."""
        credentials = (self.config.base_url, self.config.options["bot_token"])
        if credentials not in _owners:
            _owners[credentials] = self.identify().id
        return _owners[credentials]

    def identify(self) -> Identity:
        try:
            answer = api.call(self.config, "POST", "auth.test").json()
        except api.SlackFailure as failure:
            hint = ". Check bot_token." if failure.outcome == Outcome.REFUSED else ""
            raise ChannelError(f"{failure}{hint}") from None
        if not answer.get("user_id"):
            raise ChannelError("Slack did not say whose token this is.")
        return Identity(str(answer["user_id"]), str(answer.get("user", "")))

    def problems(self) -> list[str]:
        try:
            reply = api.call(self.config, "POST", "auth.test")
        except api.SlackFailure as failure:
            return [str(failure)]
        if not reply.json().get("bot_id"):
            return ["bot_token is a person's token. Use the app's Bot User OAuth Token (xoxb-…)."]
        granted = listed(reply.headers.get("X-OAuth-Scopes", " ".join(SCOPES)))
        return [
            f"bot_token lacks the scope {scope}. Add it and reinstall the app."
            for scope in SCOPES
            if scope not in granted
        ]

    def compose(self, message: Outgoing) -> Post:
        return blocks.compose(message)

    def send(self, post: Post) -> Sent:
        try:
            answer = api.call(self.config, "POST", "chat.postMessage", json=post.payload).json()
        except api.SlackFailure as failure:
            return Sent(failure.outcome, str(failure), retry_after=failure.retry_after)
        reply = json.dumps({name: answer.get(name) for name in ("ok", "channel", "ts", "warning")})
        return Sent(Outcome.ACCEPTED, remote_id=str(answer.get("ts") or ""), service_reply=reply)

    def find(self, post: Post, *, remote_id: str, since: datetime) -> Lookup:
        channel, lookup = post.address["channel"], Lookup(Presence.NOT_SEEN)
        try:
            for item in self._replies(post.address, since - CLOCK_SKEW):
                message = self._heard(channel, item)
                # With neither key nor id, an earlier message with the same text must not pass for this one.
                is_new = (
                    message.key or item.ts == remote_id or message.sent_at >= since.replace(microsecond=0)
                )
                if not (is_new and self.is_copy(post, message)):
                    continue
                if _same_text(post, message):
                    link = f"https://slack.com/archives/{channel}/p{item.ts.replace('.', '')}"
                    return Lookup(Presence.FOUND, remote_id=item.ts, url=link)
                lookup = Lookup(Presence.NOT_SEEN, _("Our message is there, but with another text."))
        except ChannelError as error:
            return Lookup(Presence.COULD_NOT_CHECK, str(error))
        return lookup

    def receive(self, webhook: Webhook) -> Received:
        events.authenticate(webhook, secret=self.config.options["signing_secret"])
        return events.parse(webhook.body)

    def confirm(self, event: Event) -> ChatMessage:
        claim = event.claim
        message = self._heard(claim["channel"], SlackItem.model_validate(claim["item"]))
        if "choices" in claim:
            return replace(message, id=event.id, addressed=True, choices=Choices.read(claim["choices"]))
        return replace(message, addressed=message.addressed or claim["mention"])

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        messages = {item.ts: self._heard(address["channel"], item) for item in self._replies(address, since)}
        return sorted(messages.values(), key=lambda message: message.sent_at)

    def is_copy(self, post: Post, message: ChatMessage) -> bool:
        if message.role != Role.OUR_ACCOUNT:
            return False
        return message.key == post.key if message.key else _same_text(post, message)

    def _replies(self, address: Mapping[str, Any], since: datetime) -> Iterator[SlackItem]:
        query = {
            "channel": address["channel"],
            "ts": address["thread_ts"],
            "oldest": f"{since.timestamp():.6f}",
            "inclusive": "true",
            "include_all_metadata": "true",
            "limit": PAGE_SIZE,
        }
        for _page in range(MAX_PAGES):
            reply = api.call(self.config, "GET", "conversations.replies", params=query)
            try:
                page = SlackPage.model_validate(reply.json())
            except ValidationError:
                raise api.SlackFailure("conversations.replies answered in an unknown format") from None
            yield from (item for item in page.messages if moment(item.ts) >= since)
            cursor = page.response_metadata.get("next_cursor")
            if not cursor and not page.has_more:
                return
            if not cursor or cursor == query.get("cursor"):
                break
            query["cursor"] = cursor
        raise api.SlackFailure("the thread could not be read to its end")

    def _heard(self, channel: str, item: SlackItem) -> ChatMessage:
        thread, mentions = thread_of(channel, item.thread_ts or item.ts), markup.mentions(item.text)
        text = markup.to_plain(markup.without_mention(item.text, self.bot)).strip()
        return ChatMessage(
            id=f"{channel}:{item.ts}",
            remote_id=item.ts,
            thread=thread,
            sent_at=moment(item.ts),
            author_id=item.user or "",
            role=self._role(item, thread.scope),
            text=text or (ATTACHMENT if item.subtype == "file_share" else ""),
            addressed=thread.scope == Scope.DIRECT or self.bot in mentions,
            mentions=mentions,
            key=item.key,
            edited_at=moment(item.edited.ts) if item.edited else None,
            recalled=item.subtype == "tombstone",
        )

    def _role(self, item: SlackItem, scope: Scope) -> Role:
        if item.user == self.bot:
            return Role.OUR_ACCOUNT
        if not item.is_spoken:
            return Role.AUTOMATON
        # With no list of staff, the AI gives way to anyone who answers in the thread.
        may_answer = scope == Scope.THREAD and (item.user in self.staff or not self.staff)
        return Role.STAFF if may_answer else Role.PERSON


def _same_text(post: Post, message: ChatMessage) -> bool:
    return markup.comparable(post.text) == markup.comparable(message.text)
