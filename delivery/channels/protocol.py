"""What every channel adapter does. Public and chat channels each add how they read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar, Protocol


class ChannelError(Exception):
    """The service could not be read, or the account is not set up. The message holds no secret."""


class DoesNotFit(Exception):
    """The text is over the channel's limit. It is held, never cut."""


@dataclass(frozen=True)
class Traits:
    public: bool = False  # replies go to public threads, so accounts start in review mode
    local: bool = False  # posting is an insert into our own database
    manual: bool = False  # a person posts the text, and we only read
    required_options: tuple[str, ...] = ()
    optional_options: tuple[str, ...] = ()
    secret_options: tuple[str, ...] = ()
    answer_length: int | None = None  # the characters that a drafter should stay within


@dataclass(frozen=True)
class ChannelConfig:
    options: Mapping[str, str] = field(repr=False)  # with `env:VAR` already read
    base_url: str = ""  # replaces the service's scheme and host
    timeout: float = 15
    user_id: str = ""  # who the account was when it was first used


@dataclass(frozen=True)
class Identity:
    id: str
    handle: str = ""


@dataclass(frozen=True)
class CitedSource:
    id: str
    kind: str
    kind_label: str
    title: str
    url: str
    excerpt: str
    excerpt_hash: str
    retrieved_at: datetime


@dataclass(frozen=True)
class RelatedPage:
    title: str
    url: str


@dataclass(frozen=True)
class Outgoing:
    """A message before any channel's formatting. Labels are already in the reader's language."""

    key: str  # the same for one account, target and slot, even after a database is restored
    kind: str  # "ai", "staff" or "system"
    text: str  # Markdown, with markers such as [E1]
    address: Mapping[str, Any]  # where it goes, as the adapter itself described it
    label: str = ""  # says who wrote it, such as "AI answer, quoted from the sources"
    language: str = "en"
    receipt_id: str = ""
    purpose: str = ""
    sources: tuple[CitedSource, ...] = ()
    limitations: tuple[str, ...] = ()
    extras: Mapping[str, Any] = field(default_factory=dict)  # such as the choices that a notice offers
    related: tuple[RelatedPage, ...] = ()  # on the subject of a question that found no answer
    related_label: str = ""  # says that they are not an answer


@dataclass(frozen=True)
class Post:
    """Exactly what is sent. It is stored as JSON before the call, and the read-back compares against it."""

    key: str
    address: Mapping[str, Any]
    text: str
    payload: Mapping[str, Any] = field(default_factory=dict)


class Outcome(StrEnum):
    ACCEPTED = "accepted"  # the service says so; only a read-back proves it
    REFUSED = "refused"  # certainly not posted
    NOT_NOW = "not_now"  # certainly not posted, and worth another try later
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Sent:
    outcome: Outcome
    detail: str = ""
    remote_id: str = ""
    service_reply: str = ""
    retry_after: float = 60


class Presence(StrEnum):
    FOUND = "found"  # author, text and public id all match
    NOT_SEEN = "not_seen"  # a complete read did not show it; it may still appear
    COULD_NOT_CHECK = "could_not_check"


@dataclass(frozen=True)
class Lookup:
    presence: Presence
    detail: str = ""
    remote_id: str = ""
    url: str = ""


class Channel(Protocol):
    traits: ClassVar[Traits]

    def __init__(self, config: ChannelConfig) -> None: ...

    def identify(self) -> Identity:
        """Whose credentials these are. Raises `ChannelError`."""

    def compose(self, message: Outgoing) -> Post:
        """Formats a message, without the network. Raises `DoesNotFit`."""

    def send(self, post: Post) -> Sent:
        """Makes at most one call. Any doubt is `Outcome.UNKNOWN`."""

    def find(self, post: Post, *, remote_id: str, since: datetime) -> Lookup:
        """Reads a post back. `remote_id` is the id or link, if the service or a person gave one."""
