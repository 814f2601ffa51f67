"""What a mailbox adds to a channel. It has no webhooks and no list of threads, only mail that is new."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

from delivery.channels.chat import Choices, Role
from provenance.text.characters import sha256


@dataclass(frozen=True)
class Letter:
    """A mail from an asker, or from staff to one."""

    asker: str  # their address
    message_id: str
    references: tuple[str, ...]  # the mails that it follows, nearest first
    role: Role
    received_at: datetime  # by the mail server, because a sender's date can be anything
    text: str
    address: Mapping[str, Any]  # where a reply goes
    choices: Choices
    has_attachment: bool = False
    is_doubtful: bool = False  # its sender failed the mail server's check, or its text cannot be made out
    is_indirect: bool = False  # a list or a program sent it, perhaps for a person


@dataclass(frozen=True)
class Bounce:
    message_ids: tuple[str, ...]  # any of them may be the id of a mail that we sent
    status: str  # such as "5.1.1", where it gives one


@dataclass(frozen=True)
class NewMail:
    items: list[Letter | Bounce]  # oldest first
    cursor: dict[str, Any]  # for the next call
    has_more: bool
    renewed: Mapping[str, str] = field(default_factory=dict, repr=False)  # credentials to store, by option


@runtime_checkable
class Mailbox(Protocol):
    def new_mail(self, cursor: Mapping[str, Any], *, since: datetime) -> NewMail:
        """What came after `cursor`, but not before `since`. Raises `ChannelError`."""


def letter_id(asker: str, message_id: str) -> str:
    """Anyone can quote a Message-ID, so it names a mail only together with the asker's address."""
    return sha256(f"{asker}\n{message_id}")[:32]
