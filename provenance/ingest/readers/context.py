"""Where a document came from, the other files that it may use, and what was left out of it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

from django.utils.translation import gettext as _

from provenance.addresses import parse_url
from provenance.errors import Refused
from provenance.ingest.readers.decoding import decode
from provenance.ingest.readers.front_matter import split_front_matter
from provenance.ingest.readers.publication import why_withheld

MAX_INCLUDED_BYTES = 25_000_000
MAX_INCLUDES = 1000
MAX_INCLUDE_DEPTH = 10
GAP = re.compile("\ufdd0(\\d+)\ufdd1")  # a gap's number between two Unicode noncharacters
_GAP_IN_ADDRESS = quote("\ufdd0")
_OWNER = re.compile(r"^[.$]?(?:(?:site|page|config|extra|params|frontmatter|space|vars|meta)\.)+", re.I)


class ProjectFiles(Protocol):
    """What readers need from `projects.project.Project`, which itself imports them."""

    tool: str
    anchors: str  # names the style of its headings' ids
    variables: dict[str, Any]

    def find(self, name: str, beside: Path) -> Path | None: ...

    def address_of_link(self, href: str, beside: Path) -> str | None: ...

    def title_of(self, label: str, beside: Path) -> tuple[str, str] | None: ...


@dataclass
class ReadingContext:
    url: str = ""
    charset: str | None = None  # as a server declared it
    file: Path = Path()
    project: ProjectFiles | None = None
    why_barred: Callable[[Path, str], str] | None = None  # why this page may not include a file, or its text
    # Reads a linked style sheet. It gives "" for none, and None for one to report as out of reach.
    read_sheet: Callable[[str], str | None] | None = None
    variables: dict[str, Any] = field(default_factory=dict)  # those that the page itself defines
    left_out: list[str] = field(default_factory=list)
    drawn_on: list[str] = field(default_factory=list)  # the files and values that became part of the page
    included: list[Path] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)  # those of `drawn_on` that must not be stored
    gaps: list[str] = field(default_factory=list)
    includes: int = 0
    _included_bytes: int = 0

    @property
    def tool(self) -> str:
        return self.project.tool if self.project else ""

    def address(self, href: str) -> str:
        """A link's absolute address, or "" if a visitor could not follow it."""
        if "\ufdd0" in href or _GAP_IN_ADDRESS in href:
            return ""
        if href.startswith("mailto:"):
            return href
        if not self.url and "//" not in href:
            return ""
        if self.project and (published := self.project.address_of_link(href, self.file)) is not None:
            return published
        try:
            return parse_url(href, self.url or None).href
        except Refused:
            return ""

    def include(self, name: str, chain: tuple[Path, ...] = ()) -> tuple[str, tuple[Path, ...]]:
        """Returns a file's text and the `chain` of includes down to it. On failure, reports and gives ""."""
        self.includes += 1
        try:
            beside = chain[-1] if chain else self.file
            found = self.project.find(name.strip(), beside) if self.project else None
            if found is None:
                raise Refused(_("It is not a file inside this documentation's repository."))
            self._included_bytes += found.stat().st_size
            is_endless = found in chain or len(chain) >= MAX_INCLUDE_DEPTH or self.includes > MAX_INCLUDES
            if is_endless or self._included_bytes > MAX_INCLUDED_BYTES:
                raise Refused(_("The page's includes go in a circle, or are too deep, many or large."))
            text = decode(found.read_bytes()).replace("\r\n", "\n").replace("\x00", "")
            self.drawn_on.append(f"{name.strip()}\n{text}")
            if reason := self._why_not(found, text):
                self.refused.add(self.drawn_on[-1])
                raise Refused(reason)
        except (Refused, OSError) as error:
            self.report(f"{name.strip()}: {getattr(error, 'strerror', None) or error}")
            return "", chain
        self.included.append(found)
        return text, (*chain, found)

    def _why_not(self, file: Path, text: str) -> str:
        if self.why_barred and (reason := self.why_barred(file, text)):
            return reason
        # In a YAML file, `---` separates documents and does not start front matter.
        return "" if file.suffix in (".yaml", ".yml") else why_withheld(split_front_matter(text)[0])

    def variable(self, name: str) -> str | None:
        for values in (self.variables, self.project.variables if self.project else {}):
            for path in (name, _OWNER.sub("", name)):
                value: Any = values
                for key in path.split("."):
                    value = value.get(key, value.get(key.lower())) if isinstance(value, Mapping) else None
                if isinstance(value, str | int | float):
                    if values is not self.variables and (used := f"{name} = {value}") not in self.drawn_on:
                        self.drawn_on.append(used)
                    return str(value)
        return None

    def gap(self, markup: str) -> str:
        """Returns a placeholder for markup whose text is unknown. `close_gaps` later drops its sentence."""
        self.gaps.append(markup)
        return f"\ufdd0{len(self.gaps) - 1}\ufdd1"

    def report(self, markup: str) -> None:
        self.left_out.append(re.sub("\x02\\d+\x03", "…", " ".join(markup.split()))[:200])
