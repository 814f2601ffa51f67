"""The one document model. Every reader yields these nodes, in reading order.

Text is one line of Markdown, or several: only `code` and [links](https://example.com/) are marked up.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class Heading:
    level: int
    text: str
    fragment: str = ""


@dataclass(slots=True)
class Paragraph:
    text: str


@dataclass(slots=True)
class CodeBlock:
    text: str
    language: str = ""


@dataclass(slots=True)
class Table:
    header: list[str]
    rows: list[list[str]]


@dataclass(slots=True)
class Items:
    """A list. With a first number, its items are steps."""

    items: list[list["Node"]]
    first_number: int | None = None


@dataclass(slots=True)
class Callout:
    label: str
    nodes: list["Node"]


@dataclass(slots=True)
class Labelled:
    """Content that belongs under a label: a tab, a parameter, a function or a folded answer."""

    label: str
    nodes: list["Node"]
    fragment: str = ""


@dataclass(slots=True)
class Page:
    """What follows begins on this page of a PDF."""

    number: int


@dataclass(slots=True)
class Written:
    """A block of a stored capture's readable text."""

    text: str


Node = Heading | Paragraph | CodeBlock | Table | Items | Callout | Labelled | Page | Written
