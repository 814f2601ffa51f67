"""Preparing text for a service that renders it: line ends, links and mentions."""

import re
from dataclasses import replace

from requests.utils import requote_uri

from delivery.channels.plain_text import with_receipt
from delivery.channels.protocol import Outgoing

ZERO_WIDTH_SPACE = "\u200b"
_MENTION = re.compile(r"(?<![A-Za-z0-9_/])[@＠](?=[A-Za-z0-9_])")
_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)


def with_plain_line_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def without_live_mentions(text: str) -> str:
    """A handle in a quoted source must not notify its owner."""
    return _MENTION.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)


def with_ascii_links(message: Outgoing) -> Outgoing:
    """X ends a link at its first Japanese character, and other renderers may."""
    sources = tuple(replace(source, url=requote_uri(source.url)) for source in message.sources)
    return replace(message, sources=sources)


def markdown_comment(message: Outgoing) -> str:
    """Staff's words go as they are. An AI answer carries its receipt, and notifies nobody."""
    if message.kind != "ai":
        return with_plain_line_ends(message.text)
    parts = _CODE.split(with_plain_line_ends(with_receipt(with_ascii_links(message))))
    parts[::2] = map(without_live_mentions, parts[::2])
    return "".join(parts)
