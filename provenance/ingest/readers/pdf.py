"""PDFs, a section to a page, so that a citation opens the page."""

import io
import logging
import re
import time
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import datetime

from django.utils.translation import gettext as _
from pypdf import PdfReader

from provenance.ingest.readers.document import Document, stated_time
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.plain import plain_nodes
from provenance.ingest.readers.tree import Heading, Node
from provenance.runtime.errors import Refused

MAX_PAGES = 5000
MAX_SECONDS = 90

# Ligatures, and the radicals that some fonts map kanji to
_GLYPH_FORMS = re.compile(r"[\ufb00-\ufb06\u2e80-\u2fdf]")
_BROKEN_WORD = re.compile(r"(?<=[a-z]{2})-\n(?=[a-z]{2})")

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports each flaw that it works around


def read_pdf(data: bytes) -> Document:
    pdf = PdfReader(io.BytesIO(data))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise Refused(_("It is protected by a password."))
    if len(pdf.pages) > MAX_PAGES:
        raise Refused(_("It has more than %d pages.") % MAX_PAGES)
    deadline = time.monotonic() + MAX_SECONDS
    pages = []
    for page in pdf.pages:
        pages.append(page.extract_text().strip())
        if time.monotonic() > deadline:
            raise Refused(_("Reading it takes more than %d seconds. Split it.") % MAX_SECONDS)
    if not any(pages):
        raise Refused(_("It holds no text. A scanned PDF needs OCR first."))
    nodes: list[Node] = []
    for number, text in enumerate(_without_margins(pages), start=1):
        nodes.append(Heading(2, f"p. {number}", f"page={number}"))
        text = _GLYPH_FORMS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text)
        nodes += plain_nodes(_BROKEN_WORD.sub("", text))
    return Document(
        "\f".join(pages),
        nodes,
        "pdf",
        title=one_line(str((pdf.metadata and pdf.metadata.title) or "")),
        author=one_line(str((pdf.metadata and pdf.metadata.author) or "")),
        updated_at=_modified(pdf),
    )


def _modified(pdf: PdfReader) -> datetime | None:
    with suppress(ValueError):
        return stated_time(pdf.metadata and pdf.metadata.modification_date)
    return None


def _without_margins(pages: list[str]) -> list[str]:
    """Drops a first or last line that, numbers aside, most pages share: a running title or page number."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    lines = [page.split("\n") for page in pages]
    for edge in (0, -1):
        shapes = Counter(shape(page[edge]) for page in lines)
        for page in lines:
            if len(page) > 1 and shapes[shape(page[edge])] > max(2, len(pages) / 2):
                is_sentence = page[edge].rstrip().endswith((".", "。"))
                if not is_sentence:
                    del page[edge]
    return ["\n".join(page) for page in lines]
