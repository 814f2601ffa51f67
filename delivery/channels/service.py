"""Calling a service's HTTP API, and telling from a failed call whether it may have been carried out."""

import json
import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from requests.utils import parse_header_links

from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from delivery.channels.public import Gone, Unconfirmed
from provenance import outbound
from provenance.outbound import Reply

LONGEST_PAUSE = 24 * 3600
MAX_CAUSE = 300
MAX_PAGES = 500


class Wire(BaseModel):
    """A JSON object as a service sends it. A subclass declares only the fields that we rely on."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


Shape = TypeVar("Shape")


class Paged(Protocol):
    @property
    def following(self) -> Mapping[str, Any] | None:
        """The arguments for the next page: None after the last, and empty if the page gives no way on."""


PageT = TypeVar("PageT", bound=Paged)


@dataclass(frozen=True)
class Page(Generic[Shape]):
    """For a list whose JSON does not itself say where the next page is."""

    items: list[Shape]
    following: Mapping[str, Any] | None


class ServiceError(ChannelError):
    """A call that did not succeed. `outcome` is what that means for a post."""

    def __init__(self, detail: str, outcome: Outcome = Outcome.UNKNOWN, reply: Reply | None = None) -> None:
        super().__init__(detail)
        self.outcome, self.reply = outcome, reply

    @property
    def status(self) -> int:
        return self.reply.status if self.reply else 0

    def field(self, name: str) -> Any:
        return fields_of(self.reply).get(name) if self.reply else None


class Service:
    """One try at each call. A subclass says where the API is, how to sign in, and what its errors mean."""

    name: ClassVar[str]
    site = ""  # the scheme and host, which an account's base URL replaces
    prefix = ""
    refusals: ClassVar[Collection[int]] = ()  # the statuses that mean "certainly not carried out"
    cause_fields: ClassVar[tuple[str, ...]] = ("message",)  # where an error explains itself
    reset_header: ClassVar[str] = ""  # holds the Unix time at which a rate limit ends
    usual_pause: ClassVar[float] = 60

    def __init__(self, config: ChannelConfig) -> None:
        self.config = config
        self.options = {name: value.strip() for name, value in config.options.items()}

    @property
    def base_url(self) -> str:
        return self.config.base_url.rstrip("/") or self.site

    def credentials(self) -> dict[str, Any]:
        """Keywords of `requests` that go with every call, such as `headers`."""
        return {}

    def outcome(self, reply: Reply) -> Outcome:
        if reply.status in (200, 201):
            return Outcome.ACCEPTED
        if reply.status == 429:
            return Outcome.NOT_NOW
        return Outcome.REFUSED if reply.status in self.refusals else Outcome.UNKNOWN

    def pause(self, reply: Reply) -> float:
        """How long to leave the service alone after a "not now"."""
        for header, origin in (("Retry-After", 0), (self.reset_header, time.time())):
            with suppress(ValueError):
                if math.isfinite(seconds := float(reply.headers.get(header, "")) - origin):
                    return seconds
        return self.usual_pause

    def call(self, method: str, path: str, **request: Any) -> Reply:
        """Raises `ServiceError` unless the service says that the call succeeded."""
        url, request = self.base_url + self.prefix + path, {**self.credentials(), **request}
        try:
            reply = outbound.call(method, url, timeout=self.config.timeout, **request)
        except outbound.NoReply as error:
            raise ServiceError(f"{self.name}: {error}") from None
        if (outcome := self.outcome(reply)) == Outcome.ACCEPTED:
            return reply
        failure = ServiceError(f"{self.name}: {self._cause(reply)}", outcome, reply)
        if outcome == Outcome.NOT_NOW:
            failure.retry_after = min(max(self.pause(reply), 1), LONGEST_PAUSE)
        raise failure

    def get(self, path: str, **query: Any) -> Reply:
        """Raises `Gone` for a 404 or 410 with JSON. One without comes from a proxy or a wrong base URL."""
        try:
            return self.call("GET", path, params=query)
        except ServiceError as error:
            if error.reply and error.status in (404, 410) and fields_of(error.reply):
                raise Gone(f"{error} ({path})") from error
            raise

    def get_parsed(self, shape: type[Shape], path: str, what: str, **query: Any) -> Shape:
        return parsed(shape, self.get(path, **query).json(), what)

    def pages(self, read: Callable[..., PageT]) -> Iterator[PageT]:
        """Raises `ChannelError` where the pages go round in a circle, or stop short of their end."""
        asked: list[Mapping[str, Any]] = []
        position: Mapping[str, Any] | None = {}
        while position is not None:
            if position in asked or len(asked) == MAX_PAGES:
                raise ChannelError(f"{self.name}: the list could not be read to its end")
            asked.append(position)
            yield (page := read(**position))
            position = page.following

    def _cause(self, reply: Reply) -> str:
        # Only JSON is quoted: a gateway's error page may repeat the URL, and with it a signature.
        fields = fields_of(reply)
        causes = ": ".join(dict.fromkeys(str(fields[name]) for name in self.cause_fields if fields.get(name)))
        if reply.status == 200:
            return causes[:MAX_CAUSE] or "HTTP 200 without a usable reply"
        return f"HTTP {reply.status} {causes[:MAX_CAUSE]}".strip()


def fields_of(reply: Reply) -> dict[str, Any]:
    return json_object(reply.body)


def json_object(text: str | bytes) -> dict[str, Any]:
    """Empty unless the text is a JSON object."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def next_page_query(reply: Reply) -> dict[str, Any] | None:
    """From the `Link` header. Only the query is used, so a token never follows a link to another host."""
    links = parse_header_links(reply.headers.get("Link", ""))
    url = next((link["url"] for link in links if link.get("rel") == "next"), None)
    return None if url is None else dict(parse_qsl(url.partition("?")[2]))


def parsed(shape: type[Shape], value: Any, what: str) -> Shape:
    """Raises `Unconfirmed`, whose message names the value as `what`."""
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "the reply"
        raise Unconfirmed(f"Could not check {what}: {place} has an unexpected shape.") from None
