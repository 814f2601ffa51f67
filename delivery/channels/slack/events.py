"""The Events API and presses of our buttons. The signature covers the body, so both are believed."""

from typing import Any
from urllib.parse import parse_qs

from pydantic import AliasPath, BaseModel, Field, Json

from delivery.channels.chat import PRESS, Event, Received
from delivery.channels.slack.blocks import ID_PREFIX
from delivery.channels.slack.mrkdwn import mentions
from delivery.channels.slack.wire import SlackMessage, Timestamp


class Envelope(BaseModel):
    type: str
    challenge: str = ""
    event_id: str = ""
    event: dict[str, Any] = {}


class MessageEvent(BaseModel):
    channel: str
    subtype: str | None = None
    message: SlackMessage | None = None
    previous_message: dict[str, Any] = {}
    deleted_ts: Timestamp | None = None


class Press(BaseModel):
    action_id: str
    action_ts: Timestamp
    value: Json[dict[str, Any]]


class Presses(BaseModel):
    user: str = Field(validation_alias=AliasPath("user", "id"))
    channel: str = Field(validation_alias=AliasPath("channel", "id"))
    message: SlackMessage
    actions: list[Press]


def parse(body: bytes) -> Received:
    if body.startswith(b"payload="):
        return Received({}, _presses(parse_qs(body.decode())["payload"][0]))
    envelope = Envelope.model_validate_json(body)
    if envelope.type == "url_verification":
        return Received({"challenge": envelope.challenge})
    claim = _claim(envelope.event) if envelope.event_id else None
    return Received({}, (Event(envelope.event_id, claim),) if claim else ())


def _claim(inner: dict[str, Any]) -> dict[str, Any] | None:
    if inner.get("type") not in ("message", "app_mention"):
        return None
    event = MessageEvent.model_validate(inner)
    if event.subtype == "message_deleted" and event.deleted_ts:
        item = SlackMessage(
            ts=event.deleted_ts, thread_ts=event.previous_message.get("thread_ts"), subtype="tombstone"
        )
    else:
        changed = event.message if event.subtype == "message_changed" else None
        item = changed or SlackMessage(**inner)
        is_chatter = not (event.channel.startswith("D") or item.thread_ts or mentions(item.text))
        if is_chatter and inner["type"] == "message" and item.subtype != "tombstone" and not item.edited:
            return None
    return {"channel": event.channel, "item": item.model_dump(), "mention": inner["type"] == "app_mention"}


def _presses(payload: str) -> tuple[Event, ...]:
    if Envelope.model_validate_json(payload).type != "block_actions":
        return ()
    presses = Presses.model_validate_json(payload)
    channel, user, root = presses.channel, presses.user, presses.message.thread_ts or presses.message.ts
    return tuple(
        Event(
            f"{PRESS}{channel}:{user}:{press.action_ts}",
            {
                "channel": channel,
                "item": {"ts": press.action_ts, "thread_ts": root, "user": user},
                "choices": press.value,
            },
        )
        for press in presses.actions
        if press.action_id.startswith(ID_PREFIX)
    )
