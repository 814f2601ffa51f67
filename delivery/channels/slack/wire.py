"""The shapes that events and history share."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, StringConstraints

from delivery.channels.chat import Scope, Thread
from delivery.channels.slack.blocks import ID_PREFIX

Timestamp = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,11}(\.[0-9]{1,9})?$")]
_SPOKEN_SUBTYPES = {"", "thread_broadcast", "file_share", "me_message"}


class Edit(BaseModel):
    ts: Timestamp


class Metadata(BaseModel):
    event_payload: dict[str, Any] = {}


class BlockId(BaseModel):
    block_id: str = ""


class SlackMessage(BaseModel):
    """One message."""

    ts: Timestamp
    thread_ts: Timestamp | None = None
    latest_reply: Timestamp | None = None
    subtype: str | None = None
    user: str | None = None
    bot_id: str | None = None
    text: str = ""
    edited: Edit | None = None
    metadata: Metadata | None = None
    blocks: list[BlockId] = []

    @property
    def is_spoken(self) -> bool:
        """By a person, unlike a bot's post or "has joined the channel"."""
        return bool(self.user) and not self.bot_id and (self.subtype or "") in _SPOKEN_SUBTYPES

    @property
    def key(self) -> str:
        ours = [block.block_id for block in self.blocks if block.block_id.startswith(ID_PREFIX)]
        declared = self.metadata.event_payload.get("delivery") if self.metadata else None
        return str(declared or "".join(ours[:1]).removeprefix(ID_PREFIX))


class Paged(BaseModel):
    has_more: bool = False
    response_metadata: dict[str, Any] = {}

    @property
    def following(self) -> dict[str, Any] | None:
        cursor = self.response_metadata.get("next_cursor")
        return {"cursor": cursor} if cursor else {} if self.has_more else None


class SlackPage(Paged):
    messages: list[SlackMessage]


class Place(BaseModel):
    id: str


class PlacePage(Paged):
    channels: list[Place]


def time_of(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def thread_of(channel: str, root: str) -> Thread:
    """A direct conversation is one thread to us, though each answer goes under its own question."""
    address = {"channel": channel, "thread_ts": root}
    if channel.startswith("D"):
        return Thread(channel, Scope.DIRECT, address)
    return Thread(f"{channel}:{root}", Scope.THREAD, address)
