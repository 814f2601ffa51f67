"""What every reader produces: the original text, and clean text arranged under its headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

_WIDE = r"\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# Japanese has no spaces, so a line that was wrapped between two of its characters joins without one.
_WRAPPED_JAPANESE = re.compile(rf"(?<=[{_WIDE}])[ \t]*\n[ \t\n]*(?=[{_WIDE}])")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")
_SPACE = re.compile(r"[^\S\u3000]{2,}|[^\S \u3000]")


@dataclass
class Section:
    headings: tuple[str, ...] = ()
    fragment: str = ""
    blocks: list[str] = field(default_factory=list)
    resumed: bool = False  # its heading already stands further up

    @property
    def text(self) -> str:
        return "\n\n".join(self.blocks)


@dataclass
class Document:
    original: str
    sections: list[Section]
    method: str
    title: str = ""
    author: str = ""
    updated_at: datetime | None = None

    @property
    def readable(self) -> str:
        parts: list[str] = []
        for section in self.sections:
            parts += section.blocks if section.resumed else [*section.headings[-1:], *section.blocks]
        return "\n\n".join(parts)

    @property
    def is_empty(self) -> bool:
        return not any(section.blocks for section in self.sections)


class Outline:
    """Collects a document's blocks in reading order."""

    def __init__(self) -> None:
        self.sections = [Section()]
        self.title = ""
        self._open: list[tuple[int, str, str]] = []
        self._marker = ""
        self._in_list = False

    def heading(self, level: int, text: str, fragment: str = "") -> None:
        if not (text := one_line(text)):
            return
        self._open = [each for each in self._open if each[0] < level]
        # Without an anchor of its own, the nearest place that a link can open is the section around it.
        fragment = fragment or (self._open[-1][2] if self._open else "")
        self._open.append((level, text, fragment))
        self.sections.append(Section(tuple(each[1] for each in self._open), fragment))
        self._marker, self._in_list = "", False
        if level == 1:
            self.title = self.title or text

    def close(self, level: int) -> None:
        """Ends the sections at `level` and below; what follows belongs to the one around them."""
        if self._open and self._open[-1][0] >= level:
            self._open = [each for each in self._open if each[0] < level]
            fragment = self._open[-1][2] if self._open else ""
            self.sections.append(Section(tuple(each[1] for each in self._open), fragment, resumed=True))

    def item(self, marker: str) -> None:
        """Makes the next paragraph a list item."""
        self._marker = marker

    def paragraph(self, *lines: str) -> None:
        if not (text := "\n".join(filter(None, map(one_line, lines)))):
            return
        blocks = self.sections[-1].blocks
        if self._marker and self._in_list and blocks:
            blocks[-1] += f"\n{self._marker}{text}"
        else:
            blocks.append(self._marker + text)
        self._marker, self._in_list = "", bool(self._marker)

    def code(self, text: str, language: str = "") -> None:
        if text := _INVISIBLE.sub("", text).replace("\r\n", "\n").strip("\n").rstrip():
            fence = "`" * max(3, _longest_backticks(text) + 1)
            self._add(f"{fence}{language}\n{text}\n{fence}")

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        cells = [[one_line(cell).replace("|", "\\|") for cell in row] for row in rows]
        if lines := [f"| {' | '.join(row)} |" for row in cells if any(row)]:
            self._add("\n".join(lines))

    def _add(self, block: str) -> None:
        self.sections[-1].blocks.append(block)
        self._marker, self._in_list = "", False


def one_line(text: str) -> str:
    if "\n" in text:
        text = _WRAPPED_JAPANESE.sub("", text.replace("\r", ""))
    if text.isprintable() and "  " not in text:
        return text.strip()
    return _SPACE.sub(" ", _INVISIBLE.sub("", text)).strip()


def inline_code(text: str) -> str:
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if len(ticks) > 1 else ""
    return f"{ticks}{padding}{text.strip()}{padding}{ticks}" if text.strip() else text


def stated_time(value: object) -> datetime | None:
    """A document's own ISO 8601 date. Any other spelling could be misread, so it counts as unknown."""
    try:
        moment = datetime.fromisoformat(str(value).strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
