"""What the public adapters share in reading links and the services' replies."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from delivery.channels.protocol import ChannelError
from delivery.channels.public import Unconfirmed
from provenance import outbound
from provenance.addresses import host_of, parse_url
from provenance.runtime.errors import Refused

MAX_WAIT = 24 * 3600


class Wire(BaseModel):
    """The part of a service's object that we rely on."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


Shape = TypeVar("Shape", bound=Wire)


def parsed(shape: type[Shape], value: Any, what: str) -> Shape:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "the reply"
        raise Unconfirmed(f"Could not check {what}: {place} has an unexpected shape.") from None


def get(service: str, url: str, **request: Any) -> outbound.Reply:
    try:
        return outbound.call("GET", url, **request)
    except outbound.NoReply as error:
        raise ChannelError(f"Could not check {service}: {error}.") from None


def match_link(link: str, *, hosts: set[str], base_url: str, path: str, example: str) -> re.Match[str]:
    """Matches a link's path, however its scheme, host, query and fragment are spelled."""
    link = link.strip()
    url = parse_url(link if "://" in link else f"https://{link}")
    known = hosts | ({host_of(parse_url(base_url))} if base_url else set())
    found = re.fullmatch(path, url.pathname.rstrip("/"), re.ASCII)
    if not found or host_of(url).removeprefix("www.") not in known:
        raise Refused(f"This account cannot reply to {link[:200]!r}. Its links look like {example}.")
    return found


def seconds_to_wait(reply: outbound.Reply, reset_header: str) -> float:
    wait = 60.0
    if (reset := reply.headers.get(reset_header, "")).isdecimal():
        wait = int(reset[:12]) - time.time()
    elif (after := reply.headers.get("Retry-After", "")).isdecimal():
        wait = int(after[:12])
    return min(max(wait, 1), MAX_WAIT)


def time_from(text: str | None) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text or "")
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
