"""A notice's suggestions as its asker reads them. They are read from the sources each time it is shown."""

import re
from dataclasses import dataclass

from django.utils import translation
from django.utils.translation import gettext as _
from requests.utils import requote_uri

from delivery.models import Attempt
from receipts.door import Door
from receipts.exchange.presenting import section_name, shown_suggestion
from receipts.records.suggested import suggested
from receipts.statements.prose import plain

NONE = "none"  # the reply that stands for "None of these"
LONGEST_LABEL, LONGEST_OPENING = 100, 140
_LAYOUT = re.compile(r"(?m)^[ \t]*(?:(?:```|~~~).*|[-=|:* ]{3,})$")  # fences and rules


@dataclass(frozen=True)
class Offered:
    reply: str  # its number
    pick: str  # what a press sends back
    label: str
    opening: str  # empty where its words could not go out unreviewed
    url: str

    @property
    def numbered(self) -> str:
        """The number is in brackets, because Markdown would renumber a list that has lost an item."""
        return f"({self.reply}) {self.label}"


def offered_by(attempt: Attempt, door: Door) -> list[Offered]:
    offered = []
    for each in suggested(attempt.receipt) if attempt.is_offer and attempt.receipt else ():
        shown = shown_suggestion(each, door)
        with translation.override(attempt.language):
            label = _shortened(plain(section_name(shown)), LONGEST_LABEL) or _("Untitled")
            label += "" if each.section.is_official else f" ({each.section.kind.label})"
        rows = re.sub(r"(?m)^\||\|$", "", re.sub(r"\|\n+\|", " / ", _LAYOUT.sub("", shown["excerpt"])))
        opening = _shortened(plain(rows), LONGEST_OPENING)
        offered.append(
            Offered(str(each.number), f"{attempt.key}:{each.number}", label, opening, shown["url"])
        )
    return offered


def with_list(text: str, offered: list[Offered]) -> str:
    """Appends the suggestions to the text, so that any adapter and any client shows them."""
    entries = (f"{each.numbered}\n{each.opening or requote_uri(each.url)}" for each in offered)
    return "\n\n".join([text, *map(str.strip, entries)])


def _shortened(text: str, limit: int) -> str:
    """Cuts only after a whole word or figure, because "up to 20…" of "up to 200" would mislead."""
    if len(text) <= limit:
        return text
    return (re.sub(r"[!-~]+\Z", "", text[:limit]).rstrip() or text[:limit]) + "…"
