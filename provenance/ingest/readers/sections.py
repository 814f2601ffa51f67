"""Writing the tree as sections of Markdown blocks, the same way for every format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from provenance.ingest.readers.inline import INVISIBLE, fence_for, one_line
from provenance.ingest.readers.tree import (
    Callout,
    CodeBlock,
    Heading,
    Items,
    Labelled,
    Node,
    Page,
    Paragraph,
    Table,
    Written,
)
from provenance.passages import PASSAGE_CHARACTERS
from provenance.text.characters import language_of
from provenance.text.links import without_links

_LOOKS_LIKE_A_BLOCK = re.compile(r"^(?=#{1,6} |```[^`]*$|~~~)", re.M)
_MOST_BETWEEN_STEPS = 6
# Markup names a callout's kind in English, and the published page shows it in its own language.
_IN_JAPANESE = {
    "note": "注記", "info": "補足", "tip": "ヒント", "hint": "ヒント", "see also": "関連情報",
    "important": "重要", "caution": "注意", "attention": "注意", "warning": "警告", "danger": "警告",
}  # fmt: skip


@dataclass(slots=True)
class Section:
    headings: tuple[str, ...] = ()
    fragment: str = ""
    blocks: list[str] = field(default_factory=list)
    shows_heading: bool = True
    page: int = 0

    @property
    def path(self) -> tuple[str, ...]:
        return (f"p. {self.page}", *self.headings) if self.page else self.headings

    @property
    def anchor(self) -> str:
        return f"page={self.page}" if self.page else self.fragment

    @property
    def text(self) -> str:
        return "\n\n".join(self.blocks)


def sections_of(nodes: list[Node], headings: tuple[str, ...] = (), fragment: str = "") -> list[Section]:
    sections = [current := Section(headings, fragment)]
    above: list[Heading] = []
    for node in _with_steps_joined(nodes):
        if isinstance(node, Heading):
            if not (text := without_links(one_line(node.text))):
                continue
            above = [each for each in above if each.level < node.level]
            # Without an anchor of its own, the nearest place that a link can open is the section around it.
            above.append(
                Heading(node.level, text, node.fragment or (above[-1].fragment if above else fragment))
            )
            current = Section(
                (*headings, *(each.text for each in above)), above[-1].fragment, page=current.page
            )
            sections.append(current)
        elif isinstance(node, Page):
            current = Section(current.headings, shows_heading=False, page=node.number)
            sections.append(current)
        elif isinstance(node, Labelled):
            path = (*current.headings, without_links(one_line(node.label)))
            inner = sections_of(node.nodes, tuple(filter(None, path)), node.fragment or current.fragment)
            inner[0].shows_heading = bool(path[-1])
            sections += inner
        elif blocks := _blocks(node):
            # After a tab the heading is repeated, or this would read as part of that tab.
            if current is not sections[-1]:
                current = Section(current.headings, current.fragment)
                sections.append(current)
            current.blocks += blocks
    return sections


def _with_steps_joined(nodes: list[Node]) -> list[Node]:
    """Joins numbered lists that count on, moving a note or code between them into the step before."""
    joined: list[Node] = []
    steps, place = None, 0
    for node in nodes:
        if isinstance(node, Items) and node.first_number is not None and node.items:
            goes_on = steps and node.first_number == (steps.first_number or 0) + len(steps.items)
            if steps and goes_on and len(joined) - place <= _MOST_BETWEEN_STEPS:
                steps.items[-1] = [*steps.items[-1], *joined[place:]]
                steps.items += node.items
                joined[place:] = [each for each in joined[place:] if isinstance(each, Page)]
                continue
            node = steps = Items(list(node.items), node.first_number)
            place = len(joined) + 1
        elif isinstance(node, Heading):
            steps = None
        joined.append(node)
    return joined


def _blocks(node: Node) -> list[str]:
    match node:
        case Paragraph(text) | Heading(text=text):
            return [_LOOKS_LIKE_A_BLOCK.sub(r"\\", text)] if text else []
        case CodeBlock(text, language):
            text = INVISIBLE.sub("", text).replace("\r\n", "\n").strip("\n").rstrip()
            fence = fence_for(text)
            return [f"{fence}{language}\n{text}\n{fence}"] if text else []
        case Written(text):
            return [text]
        case Table():
            return list(_table(node))
        case Items():
            return list(filter(None, ["\n".join(_items(node))]))
        case Callout(label, nodes) | Labelled(label, nodes):
            return _under_label(one_line(label), nodes)
    return []


def _all_blocks(nodes: list[Node]) -> list[str]:
    return [block for node in _with_steps_joined(nodes) for block in _blocks(node)]


def _under_label(label: str, nodes: list[Node]) -> list[str]:
    blocks = _all_blocks(nodes)
    if not label or not blocks:
        return blocks
    if language_of(blocks[0]) == "ja":
        label = _IN_JAPANESE.get(label.rstrip(":").lower(), label)
    label = label if label.endswith((":", "：", ".", "。", "?", "？", "!")) else f"{label}:"
    gap = " " if isinstance(nodes[0], Paragraph) else "\n"
    return [f"{label}{gap}{blocks[0]}", *blocks[1:]]


def _items(node: Items) -> Iterator[str]:
    for place, item in enumerate(node.items):
        marker = "- " if node.first_number is None else f"{node.first_number + place}. "
        text = ""
        for block in _all_blocks(item):
            # A line straight after a table or an inner list would be read as part of it.
            is_open = re.match(r"[|-] |\d+\. ", text.rpartition("\n")[2].lstrip()) and "\n" in text
            text += f"\n\n{block}" if is_open else f"\n{block}"
        if text:
            yield marker + re.sub(r"\n(?=[^\n])", "\n" + " " * len(marker), text[1:])


def _table(table: Table) -> Iterator[str]:
    """A long table is written as several, so that no row is far from the names of its columns."""
    rows = [row for row in table.rows if any(cell.strip() for cell in row)]
    width = max(map(len, [table.header, *rows]))
    header = f"{_row(table.header + [''] * (width - len(table.header)))}\n|{'---|' * width}"
    room = max(PASSAGE_CHARACTERS - len(header), len(header))
    body = ""
    for line in map(_row, rows):
        if body and len(body) + len(line) >= room:
            yield header + body
            body = ""
        body += f"\n{line}"
    if body or any(table.header):
        yield header + body


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"
