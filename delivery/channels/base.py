"""The steps that every adapter takes in the same order. A subclass supplies what differs by service."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, ClassVar

from django.utils.translation import gettext as _
from pydantic import ValidationError

from delivery.channels.chat import (
    ChatMessage,
    Malformed,
    NotAuthentic,
    Received,
    Role,
    Webhook,
    is_recent,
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
from delivery.channels.public import Thread, any_comment_of_ours
from delivery.channels.public_text import markdown_comment, with_plain_line_ends
from delivery.channels.service import Service, ServiceError, fields_of
from provenance.addresses import host_of, parse_url
from provenance.errors import Refused
from provenance.outbound import Reply

_user_ids: dict[tuple[Any, ...], str] = {}  # by credentials


@dataclass(frozen=True)
class Sighting:
    """A message from our account that may be the post which is looked for."""

    remote_id: str
    has_same_text: bool
    url: str = ""
    is_vouched_for: bool = False  # the person who posted by hand gave its link, so its text may differ
    undelivered: bool = False  # the service stored it but could not pass it on


class Adapter:
    traits: ClassVar[Traits]
    service_class: ClassVar[type[Service]]

    def __init__(self, config: ChannelConfig) -> None:
        self.config = config
        self.service = self.service_class(config)
        self.options = self.service.options

    # What a subclass supplies

    def identify(self) -> Identity:
        raise NotImplementedError

    def compose(self, message: Outgoing) -> Post:
        raise NotImplementedError

    def publish(self, post: Post) -> Reply:
        """Makes the one call that posts, through `self.service`."""
        raise NotImplementedError

    def posted_id(self, post: Post, answer: Mapping[str, Any]) -> object:
        """The new message's id, from the JSON that `publish` got back."""
        return answer.get("id")

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        """Our messages that may be the post. After an incomplete read it raises `ChannelError`."""
        raise NotImplementedError

    def comparable(self, text: str) -> object:
        """The text, less whatever the service may change when it stores a message."""
        return [
            line.rstrip() for line in unicodedata.normalize("NFC", with_plain_line_ends(text)).split("\n")
        ]

    def problems(self) -> list[str]:
        """What `account check` should report besides bad credentials. It may raise `ChannelError`."""
        return []

    def doubts(self) -> list[str]:
        """What `account check` should mention without failing. It may raise `ChannelError`."""
        return []

    def warnings(self) -> list[str]:
        """What works today but will cause trouble. Needs no network."""
        return []

    # What every adapter does in the same way

    def listed(self, option: str) -> frozenset[str]:
        """The values of an option that holds several, separated by commas or spaces."""
        return listed(self.options.get(option, ""))

    def same_text(self, sent: str, stored: str) -> bool:
        return self.comparable(sent) == self.comparable(stored)

    def send(self, post: Post) -> Sent:
        try:
            reply = self.publish(post)
        except ServiceError as error:
            said = error.reply.text if error.reply and fields_of(error.reply) else ""
            return Sent(error.outcome, str(error), "", said, error.retry_after or self.service.usual_pause)
        answer = fields_of(reply)
        if remote_id := self.posted_id(post, answer):
            return Sent(Outcome.ACCEPTED, f"HTTP {reply.status}", str(remote_id), reply.text)
        return Sent(Outcome.UNKNOWN, f"HTTP {reply.status} without an id", "", reply.text if answer else "")

    def find(self, post: Post, *, remote_id: str, since: datetime) -> Lookup:
        detail = ""
        try:
            for seen in self.sightings(post, remote_id=remote_id, since=since):
                if seen.has_same_text or seen.is_vouched_for:
                    return Lookup(
                        Presence.FOUND,
                        remote_id=seen.remote_id,
                        url=seen.url,
                        is_reworded=not seen.has_same_text,
                        undelivered=seen.undelivered,
                    )
                detail = _("Our message is there, but with another text.")
        except ChannelError as error:
            return Lookup(Presence.COULD_NOT_CHECK, str(error), retry_after=error.retry_after)
        return Lookup(Presence.NOT_SEEN, detail)


class PublicAdapter(Adapter):
    """A subclass adds `locate` and `read`. The defaults suit Markdown comments under an article."""

    @cached_property
    def user_id(self) -> str:
        return self.config.user_id or self.identify().id

    def compose(self, message: Outgoing) -> Post:
        return Post(message.key, message.address, markdown_comment(message))

    def find_any_reply(self, thread: Thread) -> Lookup:
        return any_comment_of_ours(thread)

    def match_link(self, link: str, *, hosts: set[str], path: str, example: str) -> re.Match[str]:
        """Matches a link's path, however its scheme, host, query and fragment are spelled."""
        link = link.strip()
        url = parse_url(link if "://" in link else f"https://{link}")
        known = hosts | ({host_of(parse_url(self.config.base_url))} if self.config.base_url else set())
        found = re.fullmatch(path, url.pathname.rstrip("/"), re.ASCII)
        if not found or host_of(url).removeprefix("www.") not in known:
            problem = _("This account cannot reply to %(link)s. Its links look like %(example)s.")
            raise Refused(problem % {"link": repr(link[:200]), "example": example})
        return found


class ChatAdapter(Adapter):
    """A subclass adds `authenticate` and `parse`, and `ChatChannel`'s `confirm` and `read`."""

    @cached_property
    def user_id(self) -> str:
        """Asked once per process, because asking at every poll would use up the rate limit."""
        credentials = (type(self), self.config.base_url, *sorted(self.options.items()))
        if credentials not in _user_ids:
            _user_ids[credentials] = self.identify().id
        return _user_ids[credentials]

    def is_copy(self, post: Post, message: ChatMessage) -> bool:
        """Compares our key where the service kept it, and otherwise the text."""
        is_same = message.key == post.key if message.key else self.same_text(post.text, message.text)
        return message.role == Role.OUR_ACCOUNT and is_same

    def authenticate(self, webhook: Webhook) -> None:
        """Raises `NotAuthentic`."""
        raise NotImplementedError

    def parse(self, webhook: Webhook) -> Received:
        """Gets only authentic webhooks, and may leave pydantic's errors uncaught."""
        raise NotImplementedError

    def receive(self, webhook: Webhook) -> Received:
        self.authenticate(webhook)
        try:
            return self.parse(webhook)
        except (ValidationError, UnicodeDecodeError, KeyError):
            raise Malformed(f"The request's body is not in the format of {self.service.name}.") from None


def require_signature(is_valid: bool, name: str, timestamp: str, *, option: str) -> None:
    """Refuses a webhook with a wrong signature, and an old one, which may be a replay."""
    if not is_valid:
        raise NotAuthentic(f"The request's {name} does not match the account's {option}.")
    if not is_recent(timestamp):
        raise NotAuthentic("The request's timestamp is more than five minutes from now.")


def time_from(text: str | None) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text or "")
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
