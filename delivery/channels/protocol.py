"""What every channel adapter does. Public and chat channels each add how they read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class ChannelError(Exception):
    """The service could not be read, or the account is not set up. The message holds no secret."""

    retry_after: float = 0  # the seconds for which the service asked not to be called


class DoesNotFit(Exception):
    """The text is over the channel's limit. It is held, never cut."""


@dataclass(frozen=True)
class Option:
    """One setting of an account. The desk's form and `account add --set` are both built from these."""

    name: str
    label: "StrOrPromise" = ""
    help: "StrOrPromise" = ""
    required: bool = False
    secret: bool = False
    choices: tuple[str, ...] = ()
    pattern: str = ""  # the whole value must match it, and `help` says so in words
    default: str = ""  # stored with a new account that names no value
    gets_secrets: bool = False  # it names a server, so the desk asks for the secrets again when it changes
    is_password: bool = False  # a person chose it, so it may hold any character


def credential(name: str, label: "StrOrPromise", help: "StrOrPromise" = "") -> Option:
    return Option(name, label, help, required=True, secret=True)


@dataclass(frozen=True)
class Traits:
    public: bool = False  # replies go to public threads, so accounts start in review mode
    local: bool = False  # posting is an insert into our own database
    manual: bool = False  # a person posts the text, and we only read
    required_options: tuple[str, ...] = ()
    optional_options: tuple[str, ...] = ()
    secret_options: tuple[str, ...] = ()
    answer_length: int | None = None  # the characters that a drafter should stay within
    title: str = ""
    guide: str = ""  # its set-up page, under docs/
    options: tuple[Option, ...] = ()  # with labels and help; the three lists of names above add to it
    own_host: bool = False  # every installation has its own address, so an account needs a base URL
    polls_changes: bool = False  # no event tells of an edit or a deletion, so history is compared
    polls_per_second: int = 20  # threads read per second, leaving room for sends and read-backs
    mailbox: bool = False  # anyone can write under any name, and there are no webhooks

    @property
    def is_open_to_anyone(self) -> bool:
        """Such an account starts in review mode, and never has an internal audience."""
        return self.public or self.mailbox

    @property
    def fields(self) -> tuple[Option, ...]:
        """Every option, whichever way the adapter declared it. Counterfoil reads only this."""
        options = {option.name: option for option in self.options}
        for name in (*self.required_options, *self.optional_options, *self.secret_options):
            option = options.get(name, Option(name, name))
            options[name] = replace(
                option,
                required=option.required or name in self.required_options,
                secret=option.secret or name in self.secret_options,
            )
        return tuple(options.values())

    @property
    def required_names(self) -> list[str]:
        return [option.name for option in self.fields if option.required]

    @property
    def secret_names(self) -> list[str]:
        return [option.name for option in self.fields if option.secret]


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
    related: tuple[RelatedPage, ...] = ()  # pages that may help, when there is no answer
    related_label: str = ""  # says that the related pages are not an answer


@dataclass(frozen=True)
class Post:
    """Exactly what is sent. It is stored as JSON before the call, and the read-back compares against it."""

    key: str
    address: Mapping[str, Any]
    text: str
    payload: Mapping[str, Any] = field(default_factory=dict)
    after: str = ""  # in a help desk, the id of the thread's last message just before the call


class Outcome(StrEnum):
    ACCEPTED = "accepted"  # the service says that it posted; only a read-back proves it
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
    is_verified: bool = False  # needs no read-back, as after a mail server's final 250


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
    retry_after: float = 0
    is_reworded: bool = False  # found by the id that a person gave, with another text
    undelivered: bool = False  # found, but the service could not pass it on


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
