"""Markdown and MDX, as the documentation tools write them."""

import re

from provenance.ingest.readers.context import GAP, ReadingContext
from provenance.ingest.readers.document import Document, first_heading, stated_time
from provenance.ingest.readers.front_matter import split_front_matter
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.inline import one_line, paragraph, without_invisibles
from provenance.ingest.readers.markdown.rendering import Renderer
from provenance.ingest.readers.markdown.variables import with_values
from provenance.ingest.readers.tree import Node

# Only an underscore that ends a word can close emphasis, so max_size and __init need no parser.
_INLINE_MARKUP = re.compile(r"[\\`*|{\t]|~~|<\S|&#?\w+;|_(?![^\W_]|_+[^\W_])|\][(:\[]|\[[!^\[T]|  \n")
_BLOCK_MARKUP = re.compile(r"\n(?:[-+=#>:!?/ _]|\d+[.)]|import |export )")
_DATES = ("last_updated", "lastUpdated", "lastmod", "updated", "date")


def read_markdown(text: str, context: ReadingContext) -> Document:
    settings, body = split_front_matter(text.replace("\r\n", "\n").replace("\r", "\n"))
    myst = settings.get("myst")
    for values in (settings, settings.get("vars"), isinstance(myst, dict) and myst.get("substitutions")):
        context.variables |= values if isinstance(values, dict) else {}
    nodes = markdown_nodes(body, context)
    named = {str(name).lower(): value for name, value in settings.items() if isinstance(value, str)}
    title, author = named.get("title", ""), named.get("author", "")
    title = one_line(GAP.sub("…", with_values(title, context))) or first_heading(nodes)
    dates = (
        stated_time(each) for each in map(settings.get, _DATES) if each and not isinstance(each, list | dict)
    )
    updated_at = next(filter(None, dates), None)
    return Document(text, nodes, "markdown", title, one_line(author), updated_at, settings=settings)


def markdown_nodes(text: str, context: ReadingContext) -> list[Node]:
    text = without_invisibles(text)
    if _INLINE_MARKUP.search(text) or _BLOCK_MARKUP.search(f"\n{text}"):
        return html_nodes(Renderer(context).html(text), context)
    # Bare prose, as in most exported rows, reads the same without the parser and many times faster.
    return [node for block in text.split("\n\n") for node in paragraph(block)]
