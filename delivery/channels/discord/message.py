"""Our message: who wrote it and the text, the receipt as an embed, and buttons for the choices."""

import re
from typing import Any

from django.utils.translation import gettext as _

from delivery.channels.discord.api import KEY_PREFIX
from delivery.channels.discord.interactions import custom_id
from delivery.channels.plain_text import choices_to_type, tables_as_code
from delivery.channels.protocol import DoesNotFit, Outgoing, Post
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends
from provenance.text.characters import sha256

MAX_CONTENT, MAX_EMBED, MAX_NONCE = 2000, 4096, 25
MAX_BUTTONS, BUTTONS_IN_A_ROW, MAX_LABEL, MAX_CUSTOM_ID = 25, 5, 80, 100
_LINK_OR_MARKUP = re.compile(r"(https?://\S+)|[\\*_~`|<\[]")


def compose(message: Outgoing, *, has_buttons: bool) -> Post:
    rows = _button_rows(message) if has_buttons else []
    text = _as_typed(message.text) if message.kind == "staff" else tables_as_code(message.text)
    heading = f"**{message.label}**\n" if message.label else ""
    text += "" if rows else choices_to_type(message)
    content = with_plain_line_ends(heading + text)
    receipt = "\n".join(_receipt_lines(with_ascii_links(message)))
    if len(content) > MAX_CONTENT and message.kind != "staff":  # a whole section fits only in the embed
        content, receipt = heading.strip(), with_plain_line_ends(f"{text}\n\n{receipt}")
    if len(content) > MAX_CONTENT or len(receipt) > MAX_EMBED:
        raise DoesNotFit(_("The message is over Discord's limit of 2,000 characters."))
    request = {
        "content": content,
        # History may leave the nonce out, so the footer carries the key.
        "embeds": [
            {"footer": {"text": KEY_PREFIX + message.key}, **({"description": receipt} if receipt else {})}
        ],
        "components": rows,
        "allowed_mentions": {"parse": [], "replied_user": False},
        "nonce": sha256(message.key + content)[:MAX_NONCE],
        "enforce_nonce": True,
    }
    if question := message.address.get("message"):
        request["message_reference"] = {"message_id": question, "fail_if_not_exists": False}
    return Post(message.key, message.address, content, request)


def _receipt_lines(message: Outgoing) -> list[str]:
    lines = [f"※ {_as_typed(limitation)}" for limitation in message.limitations]
    for source in message.sources:
        lines.append(
            f"[{source.id}] **{source.kind_label}**: {_as_typed(source.title)} {source.url}".rstrip()
        )
    if message.related:
        lines += [
            message.related_label,
            *(f"- {_as_typed(page.title)} {page.url}" for page in message.related),
        ]
    return lines


def _button_rows(message: Outgoing) -> list[dict[str, Any]]:
    """Empty unless every button fits, and then the asker types a choice instead."""
    buttons = [
        {"type": 2, "style": 2, "label": choice["label"][:MAX_LABEL], "custom_id": custom_id(choice["data"])}
        for choice in message.extras.get("choices", [])
    ]
    if len(buttons) > MAX_BUTTONS or any(len(button["custom_id"]) > MAX_CUSTOM_ID for button in buttons):
        return []
    starts = range(0, len(buttons), BUTTONS_IN_A_ROW)
    return [{"type": 1, "components": buttons[start : start + BUTTONS_IN_A_ROW]} for start in starts]


def _as_typed(text: str) -> str:
    return _LINK_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", text)
