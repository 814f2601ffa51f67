"""JSON Lines: one document a line, as `{"url", "title", "text"}`."""

import json
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.text.characters import storable


@dataclass(frozen=True)
class Row:
    url: str
    title: str
    text: str
    settings: dict[str, Any] = field(default_factory=dict)  # any other fields


def read_row(line: str) -> Row:
    try:
        values = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", type(error).__name__)
        raise Refused(_("It is not valid JSON (%s). Put one object on each line.") % reason) from None
    if not isinstance(values, dict):
        raise Refused(_('It is not an object with "url", "title" and "text".'))
    values = {name.strip().lower(): value for name, value in values.items()}
    for name in ("url", "text"):
        if not isinstance(values.get(name), str) or not values[name].strip():
            raise Refused(_('"%s" is missing, empty or not a string.') % name)
    url, title, text = values.pop("url"), values.pop("title", None), values.pop("text")
    return Row(url.strip(), storable(str(title or "")), text, values)
