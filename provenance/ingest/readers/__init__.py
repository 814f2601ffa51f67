"""Readers turn a file's bytes into a `Document`. They touch neither the database nor the network."""

from collections.abc import Callable

from provenance.ingest.readers.decoding import decode, decode_page
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.html import read_html
from provenance.ingest.readers.markdown import read_markdown
from provenance.ingest.readers.plain import read_plain
from provenance.ingest.readers.surroundings import Surroundings
from provenance.ingest.readers.tables import read_csv, read_workbook

MAX_DOCUMENT_BYTES = 25_000_000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
ROW_SUFFIXES = (".jsonl", ".ndjson")


def _read_pdf(data: bytes, surroundings: Surroundings) -> Document:
    from provenance.ingest.readers.pdf import read_pdf  # slow to import, and most runs never need it

    return read_pdf(data)


READERS: dict[str, Callable[[bytes, Surroundings], Document]] = {
    **dict.fromkeys(
        MARKDOWN_SUFFIXES, lambda data, around: read_markdown(decode(data, around.charset), around)
    ),
    **dict.fromkeys(HTML_SUFFIXES, lambda data, around: read_html(decode_page(data, around.charset), around)),
    ".txt": lambda data, around: read_plain(decode(data, around.charset)),
    ".pdf": _read_pdf,
    **dict.fromkeys((".csv", ".tsv"), lambda data, around: read_csv(decode(data, around.charset))),
    **dict.fromkeys((".xlsx", ".xlsm"), lambda data, around: read_workbook(data)),
}
