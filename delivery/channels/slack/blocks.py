"""Our message as Block Kit: who wrote it, the text, the receipt, and buttons for the choices."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.plain_text import tables_as_code, with_receipt
from delivery.channels.protocol import CitedSource, DoesNotFit, Outgoing, Post
from delivery.channels.slack.mrkdwn import from_markdown, link

# Slack itself has split longer messages, and posted some twice.
MAX_CHARACTERS = 3000
MAX_BLOCKS = 50
MAX_BUTTONS = 25
MAX_BUTTON_LABEL = 75
EVENT_TYPE = "counterfoil_reply"
ID_PREFIX = "counterfoil:"
_AUTHOR_ICONS = {"ai": ":robot_face:", "staff": ":bust_in_silhouette:", "system": ":information_source:"}
_SOURCE_ICONS = {
    "official": ":blue_book:",
    "community": ":speech_balloon:",
    "internal": ":lock:",
    "faq": ":white_check_mark:",
}

Block = dict[str, Any]


def compose(message: Outgoing) -> Post:
    text = with_receipt(message)
    for quoted in range(len(message.sources), -1, -1):  # excerpts give way first, from the last one up
        with translation.override(message.language):
            blocks = list(_content(message, quoted))
        length = max(len(escape(text)), sum(map(_length, blocks)))
        blocks += _buttons(message.extras.get("choices", []))
        if length <= MAX_CHARACTERS and len(blocks) <= MAX_BLOCKS:
            return Post(message.key, message.address, text, _request(message, text, blocks))
    raise DoesNotFit(_("The message is over the 3,000 characters that Slack posts reliably."))


def _request(message: Outgoing, text: str, blocks: list[Block]) -> dict[str, Any]:
    # Slack may drop metadata, so the first block carries the key as well.
    blocks[0]["block_id"] = ID_PREFIX + message.key
    facts = {"delivery": message.key, "kind": message.kind, "receipt": message.receipt_id}
    return {
        "channel": message.address["channel"],
        "thread_ts": message.address["thread_ts"],
        "text": escape(text),
        "blocks": blocks,
        "metadata": {"event_type": EVENT_TYPE, "event_payload": facts},
        "parse": "none",
        "link_names": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _content(message: Outgoing, quoted: int) -> Iterator[Block]:
    if message.label:
        yield _context(_markup(f"{_AUTHOR_ICONS[message.kind]} *{escape(message.label)}*"))
    if message.kind == "staff":  # as typed: a path such as C:\*name*\_tmp_ is no emphasis
        yield {"type": "section", "text": _plain(message.text)}
    else:
        text = from_markdown(tables_as_code(message.text))
        yield {"type": "section", "text": _markup(text or escape(message.text))}
    for limitation in message.limitations:
        yield _context(_plain(f"※ {limitation}"))
    if message.related:
        pages = [f"• {link(page.url, escape(page.title))}" for page in message.related]
        yield _context(_markup("\n".join([escape(message.related_label), *pages])))
    if message.sources:
        yield {"type": "divider"}
    for position, source in enumerate(message.sources):
        excerpt = [_plain(source.excerpt)] if position < quoted and source.excerpt else []
        yield _context(_markup(_source_line(source)), *excerpt)
    if message.receipt_id:
        yield _context(_plain(_("Receipt %(id)s") % {"id": message.receipt_id}))


def _source_line(source: CitedSource) -> str:
    name = link(source.url, escape(source.title or source.url))
    kind = f"{_SOURCE_ICONS.get(source.kind, '')} *{escape(source.kind_label)}*"
    return (
        f"[{escape(source.id)}] {kind} {name} · {source.retrieved_at:%Y-%m-%d} · `{source.excerpt_hash[:12]}`"
    )


def _buttons(choices: list[Mapping[str, Any]]) -> list[Block]:
    buttons = [
        {
            "type": "button",
            "action_id": f"{ID_PREFIX}{position}",
            "text": _plain(_button_label(choice["label"])),
            "value": json.dumps(choice["data"]),
        }
        for position, choice in enumerate(choices)
    ]
    starts = range(0, len(buttons), MAX_BUTTONS)
    return [{"type": "actions", "elements": buttons[start : start + MAX_BUTTONS]} for start in starts]


def _button_label(label: str) -> str:
    """Slack does not say whether it counts before or after escaping, so the label fits either way."""
    label = label[:MAX_BUTTON_LABEL]
    while len(escape(label)) > MAX_BUTTON_LABEL:
        label = label[:-1]
    return label


def _length(block: Block) -> int:
    return sum(len(part["text"]) for part in block.get("elements", [block.get("text")]) if part)


def _context(*elements: Block) -> Block:
    return {"type": "context", "elements": list(elements)}


def _markup(text: str) -> Block:
    # Unless it is verbatim, Slack turns a bare @here into a live mention.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": escape(text), "emoji": False}
