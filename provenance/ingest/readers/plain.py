"""Text with no markup, in which a line break may be a wrapped line or a deliberate one."""

import re
from email.parser import HeaderParser

from django.utils.translation import gettext as _

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, Private
from provenance.ingest.readers.inline import paragraph
from provenance.ingest.readers.tree import Heading, Node

_BLANK_LINE = re.compile(r"\n\s*\n")
_ITEM = re.compile(r"[-*•●■]\s|[・※]|\(?\d{1,3}[.)]\s|[QA][:.：]")
_RULE = re.compile(r"([-=*_~])\1{2,}")
# A line that was wrapped comes close to the longest line, and no editor wraps at fewer columns than this.
_NARROWEST_WRAP = 40


def read_plain(text: str, context: ReadingContext) -> Document:
    if "@" in HeaderParser().parsestr(text.lstrip()).get("From", ""):
        raise Private(
            _("It is saved mail, which is no source. Use `counterfoil tickets import` for a mailbox.")
        )
    nodes: list[Node] = []
    for block in _BLANK_LINE.split("\n".join(text.splitlines())):
        lines = [line.strip() for line in block.strip().split("\n")]
        if len(lines) > 1 and _RULE.fullmatch(lines[1]):
            nodes.append(Heading(1 if lines[1][0] == "=" else 2, lines.pop(0)))
        nodes += paragraph(*_unwrapped([line for line in lines if line and not _RULE.fullmatch(line)]))
    return Document(text, nodes, "text")


def _unwrapped(lines: list[str]) -> list[str]:
    full = max(_NARROWEST_WRAP, 0.7 * max(map(_columns, lines), default=0))
    joined: list[list[str]] = []
    for line in lines:
        if joined and not _ITEM.match(line) and (line[0].islower() or _columns(joined[-1][-1]) >= full):
            joined[-1].append(line)
        else:
            joined.append([line])
    return ["\n".join(parts) for parts in joined]


def _columns(line: str) -> int:
    return (len(line) + len(line.encode())) // 2  # Japanese takes three bytes and two columns
