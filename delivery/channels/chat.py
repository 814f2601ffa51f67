"""What a chat channel adds: it hears of messages by webhook, confirms them, and reads a thread."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Protocol, runtime_checkable

from delivery.channels.protocol import ChannelError, Post

# How far a service's clock may be from ours, for a webhook's age and for where a read starts.
CLOCK_SKEW = timedelta(minutes=5)
PRESS = "press:"  # starts the id of a button press, which is never in a service's history
ATTACHMENT = "📎"  # stands for a message that is only a file, which a person has to look at


class NotAuthentic(Exception):
    """A webhook's signature is missing, wrong or too old."""

    status = 403
    may_be_a_probe = False  # the service itself sends bad ones, to see that we refuse them


class Malformed(Exception):
    """A signed webhook is not in the service's format."""


class Unsupported(Exception):
    """An event comes from a place where we cannot answer safely. The message says why."""


class PartlyListed(ChannelError):
    """Raised by `active_threads` when its list may be incomplete. `threads` are those that it found."""

    def __init__(self, detail: str, threads: "list[Thread]") -> None:
        super().__init__(detail)
        self.threads = threads


@dataclass(frozen=True)
class Webhook:
    query: Mapping[str, Any]
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Event:
    """What a webhook says happened, in the adapter's own format. It is stored as JSON until confirmed."""

    id: str  # a repeat has the same id
    claim: Mapping[str, Any]


@dataclass(frozen=True)
class Received:
    reply: Mapping[str, Any]  # the body that the service expects back
    events: tuple[Event, ...] = ()


class Scope(StrEnum):
    DIRECT = "direct"  # one person and us
    THREAD = "thread"  # several people, one subject
    ROOM = "room"  # several people, any subject


@dataclass(frozen=True)
class Thread:
    key: str
    scope: Scope
    address: Mapping[str, Any]


class Role(StrEnum):
    PERSON = "person"
    STAFF = "staff"
    OUR_ACCOUNT = "our_account"  # our own echo, unless the ledger does not know it
    AUTOMATON = "automaton"  # another bot, or the service itself


class Action(StrEnum):
    CHOOSE = "choose"  # the message only carries choices, and is no question
    HANDOFF = "handoff"
    WITHDRAW_HANDOFF = "withdraw_handoff"
    ASK_AI = "ask_ai"  # withdraws the handoff, and gives the last message to the AI


@dataclass(frozen=True)
class Choices:
    purpose: str = ""
    ai_consent: bool | None = None
    action: Action | None = None
    pick: str = ""  # names a suggestion, or one of the replies that a clarifying question offered

    @classmethod
    def read(cls, data: Mapping[str, Any]) -> "Choices":
        """From a client's JSON. Only `true` is consent, so a mistyped refusal is still a refusal."""
        purpose, consent, pick = data.get("purpose"), data.get("ai_consent"), data.get("pick")
        return cls(
            purpose if isinstance(purpose, str) else "",
            None if consent is None else consent is True,
            next((action for action in Action if action == data.get("action")), None),
            pick if isinstance(pick, str) else "",
        )


@dataclass(frozen=True)
class ChatMessage:
    """A message as the service vouches for it. A press of a button is a message with no text."""

    id: str  # unique within the account
    remote_id: str  # as the ledger would store it
    thread: Thread
    sent_at: datetime
    author_id: str = ""
    role: Role = Role.PERSON
    text: str = ""
    addressed: bool = False  # it is meant for us
    mentions: frozenset[str] = frozenset()
    choices: Choices = field(default_factory=Choices)
    key: str = ""  # `Post.key`, where the service kept it
    nonce: str = ""  # the sender's own number for the message, where the service has one
    edited_at: datetime | None = None
    recalled: bool = False
    is_mail: bool = False  # in a mail, a signature or another question may follow a typed choice
    undelivered: bool = False  # it is ours, and the service stored it but could not pass it on
    read_at: datetime | None = None  # when the read began, where only the text shows that it was edited


@runtime_checkable
class ChatChannel(Protocol):
    def receive(self, webhook: Webhook) -> Received:
        """Authenticates and parses, without the network. Raises `NotAuthentic` and `Malformed`."""

    def confirm(self, event: Event) -> ChatMessage | None:
        """None while the service does not show the message. Raises `ChannelError` and `Unsupported`."""

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        """Every message from `since` on, oldest first. An incomplete read raises `ChannelError`."""

    def is_copy(self, post: Post, message: ChatMessage) -> bool:
        """Whether sending `post` made this message, even if the service has changed its text."""


@runtime_checkable
class PolledChannel(ChatChannel, Protocol):
    """A channel that does not repeat a lost webhook, so its threads are read on a timer as well."""

    def active_threads(self, *, since: datetime) -> list[Thread]:
        """Where something was said from `since` on. Raises `ChannelError`."""


@runtime_checkable
class EventListing(ChatChannel, Protocol):
    """A channel that can list past events, so that a lost webhook is made up for."""

    def events_since(self, since: datetime) -> list[Event]:
        """Oldest first, each with the id that its webhook gives it. Raises `ChannelError`."""


@runtime_checkable
class ReadInTurns(ChatChannel, Protocol):
    """A channel that cannot say where something was said, so every place is read, a few each minute."""

    def places(self) -> list[Thread]:
        """Wherever we may be addressed. Raises `ChannelError`."""

    def scan(self, address: Mapping[str, Any], *, since: datetime) -> tuple[list[ChatMessage], list[Thread]]:
        """What `read` gives, and the threads in this place to scan next. Raises `ChannelError`."""


class Holder(StrEnum):
    BOT = "bot"
    TEAM = "team"
    NOBODY = "nobody"  # it is closed


@runtime_checkable
class Helpdesk(ChatChannel, Protocol):
    """A channel with an inbox of its own. A message whose address has `private` is a note for its staff."""

    def holder(self, address: Mapping[str, Any]) -> Holder:
        """Who has the conversation. Raises `ChannelError`."""

    def give_to(self, holder: Holder, address: Mapping[str, Any]) -> None:
        """Safe to repeat. Raises `ChannelError`."""


def is_recent(timestamp: str) -> bool:
    """Whether a webhook's signed Unix time is near enough to ours."""
    is_number = timestamp.isdecimal() and len(timestamp) < 20
    return is_number and abs(time.time() - int(timestamp)) <= CLOCK_SKEW.total_seconds()


def listed(option: str) -> frozenset[str]:
    return frozenset(option.replace(",", " ").split())
