"""Readers turn a file's bytes into a `Document`. They touch neither the database nor the network."""

from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.decoding import decode, decode_page
from provenance.ingest.readers.document import Document
from provenance.text.likeness import PART_BREAK

MAX_DOCUMENT_BYTES = 25_000_000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
ROW_SUFFIXES = (".jsonl", ".ndjson")

Reader = Callable[[bytes, ReadingContext], Document]


def _reader(name: str, as_text: Callable[[bytes, str | None], Any] | None = decode) -> Reader:
    """Imports the reader on first use, because parsers are slow to import and most runs need few."""

    def read(data: bytes, context: ReadingContext) -> Document:
        content = as_text(data, context.charset) if as_text else data
        return finished(import_string(f"{__name__}.{name}")(content, context), context)

    return read


READERS: dict[str, Reader] = {
    **dict.fromkeys(MARKDOWN_SUFFIXES, _reader("markdown.read_markdown")),
    **dict.fromkeys(HTML_SUFFIXES, _reader("html.read_html", decode_page)),
    ".rst": _reader("restructured.read_restructured"),
    **dict.fromkeys((".adoc", ".asciidoc"), _reader("asciidoc.read_asciidoc")),
    ".ipynb": _reader("notebooks.read_notebook"),
    ".txt": _reader("plain.read_plain"),
    ".pdf": _reader("pdf.read_pdf", None),
    ".docx": _reader("word.read_word", None),
    ".pptx": _reader("slides.read_slides", None),
    **dict.fromkeys((".csv", ".tsv"), _reader("tables.read_csv")),
    **dict.fromkeys((".xlsx", ".xlsm"), _reader("workbooks.read_workbook", None)),
    **dict.fromkeys((".json", ".yaml", ".yml"), _reader("openapi.read_openapi")),
}


def suffix_of(name: str) -> str:
    """Sphinx publishes its sources as `.rst.txt`, and `llms-full.txt` is Markdown."""
    name = name.lower().rpartition("/")[2]
    if name.endswith((".rst.txt", ".md.txt")):
        name = name.removesuffix(".txt")
    return ".md" if name == "llms-full.txt" else name[name.rfind(".") :] if "." in name else ""


def finished(document: Document, context: ReadingContext) -> Document:
    """Adds included files and variables to the original text, so that its hash changes when they do."""
    if context.drawn_on:
        parts = [document.original, *dict.fromkeys(context.drawn_on)]
        document.original = PART_BREAK.join(each for each in parts if each not in context.refused)
        document.uncut = PART_BREAK.join(parts) if context.refused else ""
    document.left_out += context.left_out
    document.draws_on_others = context.includes > 0
    return document
