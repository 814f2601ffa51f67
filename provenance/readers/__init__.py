"""Readers turn a file's bytes into a `Document`. They touch neither the database nor the network."""

from collections.abc import Callable

from provenance.readers.decoding import decode
from provenance.readers.document import Document
from provenance.readers.html import read_html
from provenance.readers.markdown import read_markdown
from provenance.readers.plain import read_plain

MAX_DOCUMENT_BYTES = 25_000_000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
ROW_SUFFIXES = (".jsonl", ".ndjson")

READERS: dict[str, Callable[[bytes], Document]] = {
    **dict.fromkeys(MARKDOWN_SUFFIXES, lambda data: read_markdown(decode(data))),
    **dict.fromkeys((".html", ".htm", ".xhtml"), lambda data: read_html(decode(data))),
    ".txt": lambda data: read_plain(decode(data)),
}
