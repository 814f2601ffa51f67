"""A message and its receipt as text, for channels that have nothing richer."""

from django.utils import translation
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from delivery.channels.protocol import Outgoing

_TABLES = MarkdownIt("commonmark").enable("table")


def with_receipt(message: Outgoing) -> str:
    heading = f"[{message.label}]" if message.label else ""
    limitations = "\n".join(f"※ {limitation}" for limitation in message.limitations)
    sources = source_lines(message)
    pages = [f"- {page.title} {page.url}" for page in message.related]
    related = "\n".join([message.related_label, *pages]) if pages else ""
    return "\n\n".join(part for part in (heading, message.text, limitations, sources, related) if part)


def source_lines(message: Outgoing) -> str:
    lines = (f"[{each.id}] {each.kind_label}: {each.title} {each.url}" for each in message.sources)
    return "\n".join(map(str.rstrip, lines))


def choices_to_type(message: Outgoing, mention: str = "", *, heading: str = "") -> str:
    """Lists the choices for readers who get no buttons. Only notices and questions show the list."""
    asks = message.kind == "system" or message.extras.get("is_question")
    choices = message.extras.get("choices") if asks else None
    if not choices:
        return ""
    lines = [f"{mention}{choice['reply']} → {choice['label']}" for choice in choices]
    with translation.override(message.language):
        return "\n".join(["\n", heading or _("You can reply with:"), *lines])


def tables_as_code(markdown: str) -> str:
    """Chat services draw no tables. In a fixed-width block, the rows stay apart and readable."""
    lines = markdown.split("\n")
    tables = [
        token.map for token in _TABLES.parse(markdown) if token.type == "table_open" and not token.level
    ]
    for start, end in reversed(list(filter(None, tables))):
        lines[start:end] = ["```", *lines[start:end], "```"]
    return "\n".join(lines)
