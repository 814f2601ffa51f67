"""What every reader produces: the original text, and the tree that it was read into."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from django.utils.functional import cached_property

from provenance.errors import Refused
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.sections import Section, sections_of
from provenance.ingest.readers.tree import Heading, Node
from provenance.text.characters import storable
from provenance.text.links import without_links


class LeftOut(Refused):
    """The file can be read, but is not something to answer from."""


class Private(Refused):
    """The file holds personal data, so what was imported from it before is withdrawn too."""


@dataclass
class Document:
    original: str
    nodes: list[Node]
    method: str
    title: str = ""
    author: str = ""
    updated_at: datetime | None = None
    left_out: list[str] = field(default_factory=list)  # what could not be resolved, for the import's report
    articles: list[tuple[str, "Document"]] = field(default_factory=list)  # rows that name their own URL
    draws_on_others: bool = False  # it includes other files, or tried to
    includes: list[tuple[str, str]] | None = None  # see `Source`
    uncut: str = ""  # `original` with its refused includes, used to recognise copies and never stored
    settings: dict[str, Any] = field(default_factory=dict)  # its front matter, or its row's other fields
    ends: dict[str, datetime] = field(default_factory=dict)  # expiry by heading; "" is the whole document
    deprecation: str = ""  # its warning that it is deprecated
    withheld: str = ""  # why its table holds this row back
    is_noindex: bool = False  # it asks search engines not to list it
    is_dated: bool = False  # it has start or end dates, so it must be read again on each import

    @cached_property
    def sections(self) -> list[Section]:
        return sections_of(self.nodes)

    @property
    def readable(self) -> str:
        return self._written[0]

    @property
    def bodies(self) -> list[tuple[Section, int, int]]:
        """Each section that has text, with where that starts and ends in `readable`."""
        return self._written[1]

    @cached_property
    def _written(self) -> tuple[str, list[tuple[Section, int, int]]]:
        parts, bodies, position = [], [], 0
        for section in self.sections:
            if section.headings and section.shows_heading:
                parts.append(f"{'#' * min(len(section.headings), 6)} {section.headings[-1]}")
                position += len(parts[-1]) + 2
            if section.blocks:
                parts.append(section.text)
                bodies.append((section, position, position + len(parts[-1])))
                position += len(parts[-1]) + 2
        return storable("\n\n".join(parts)), bodies

    @property
    def is_empty(self) -> bool:
        return not self.bodies

    def end_of(self, section: Section) -> datetime | None:
        return min((self.ends[each] for each in ("", *section.headings) if each in self.ends), default=None)


def first_heading(nodes: list[Node]) -> str:
    titles = (node.text for node in nodes if isinstance(node, Heading) and node.level <= 1)
    return without_links(one_line(next(titles, "")))


def stated_time(value: object) -> datetime | None:
    """A document's own ISO 8601 date. Any other spelling could be misread, so it counts as unknown."""
    try:
        moment = datetime.fromisoformat(str(value).strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
