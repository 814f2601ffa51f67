"""Chatwoot runs outgoing text as a Liquid template, which can read the contact's and the account's data."""

import re

from delivery.channels.public_text import ZERO_WIDTH_SPACE

_CODE = re.compile(r"(`.*?`)", re.DOTALL)  # as Chatwoot finds it, to wrap it in {% raw %}
_OPENING = re.compile(r"\{(?=[{%]|\Z)")  # at the end, a brace would join the tag that Chatwoot adds


def escape_liquid(text: str) -> str:
    """Code stays as it is, so that it can be copied, unless it could end its own wrapping."""
    parts = _CODE.split(text.replace("mention://", f"mention:{ZERO_WIDTH_SPACE}//"))
    return "".join(
        part if position % 2 and "endraw" not in part else _OPENING.sub(f"{{{ZERO_WIDTH_SPACE}", part)
        for position, part in enumerate(parts)
    )
