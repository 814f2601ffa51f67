"""Word documents. Hidden text, numbers and notes are resolved in the XML, which mammoth then converts."""

import re

import lxml.etree
import mammoth
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, first_heading
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.office import (
    MAX_TEXT,
    Element,
    Parts,
    links_of,
    packed,
    parts_of,
    properties_of,
    too_large,
    xml_of,
)
from provenance.ingest.readers.word.hidden import remove_hidden_text
from provenance.ingest.readers.word.numbering import STEP, write_numbers
from provenance.ingest.readers.word.styles import Styles, attribute, new_run, text_of

MAX_CONVERTED = 100_000  # elements, each of which costs mammoth 2 kB and a tenth of a millisecond
# Once hidden text is gone, these change nothing that is read.
_FORMATTING = [
    f"{{*}}{name}" for name in ("rFonts", "sz", "szCs", "lang", "color", "bCs", "iCs", "kern", "shd")
]
_FORMATTING += [f"{{*}}{name}" for name in ("spacing", "ind", "jc", "tcW", "top", "left", "bottom", "right")]
_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name^='toc'] => !
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Code'] => pre:separator('\\n')
p[style-name='List Bullet'] => ul > li:fresh
"""


def read_word(data: bytes, context: ReadingContext) -> Document:
    parts = parts_of(data)
    name = links_of(parts, "").get("officeDocument", "word/document.xml")
    parts[name] = _prepared_body(parts, name, context)
    html = mammoth.convert_to_html(
        packed(parts),
        style_map=_STYLES,
        convert_image=lambda image: [],
        include_embedded_style_map=False,
    ).value
    html = STEP.sub(r"\1. ", re.sub(f"<li>{STEP.pattern}", r'<li value="\1">', html))
    nodes = html_nodes(html, context)
    title, author, modified = properties_of(parts)
    return Document(html, nodes, "word", first_heading(nodes) or title, author, modified)


def _prepared_body(parts: Parts, name: str, context: ReadingContext) -> bytes:
    links = links_of(parts, name)

    def part(kind: str) -> Element:
        return xml_of(parts, links.get(kind, f"word/{kind}.xml"))

    body, styles = xml_of(parts, name), Styles(part("styles"))
    # Mammoth reads the fallback, which says the same. Left in, both would be numbered.
    lxml.etree.strip_elements(body, "{*}Choice", with_tail=False)
    notes = {kind: part(f"{kind}s") for kind in ("footnote", "endnote")}
    _join_runs(body)
    _require_few_elements([body, *notes.values(), *map(part, ("styles", "numbering"))])
    for root in (body, *notes.values()):
        for text in remove_hidden_text(root, styles):
            context.report(_("Hidden text: %s") % text)
    write_numbers(body, part("numbering"), styles)
    for kind, root in notes.items():
        _write_notes(body, kind, root, styles)
    lxml.etree.strip_elements(body, *_FORMATTING, with_tail=False)
    for kind in ("footnotes", "endnotes", "comments"):
        parts.pop(links.get(kind, f"word/{kind}.xml"), None)
    return lxml.etree.tostring(body)


def _join_runs(body: Element) -> None:
    """Merges neighbouring runs of one format. Word splits them at every edit, and each costs memory."""
    lxml.etree.strip_elements(body, "{*}proofErr", "{*}lastRenderedPageBreak", with_tail=False)
    groups: list[list[Element]] = []
    before = None
    for run in body.iter("{*}r"):
        if [each.tag.rpartition("}")[2] for each in run[:3]] in (["t"], ["rPr", "t"]):
            formatting = [(each.tag, each.items()) for each in run[0]]
            if before != (run.getprevious(), formatting):
                groups.append([])
            groups[-1].append(run)
            before = run, formatting
    for first, *others in groups:
        first[-1].text = "".join(run[-1].text or "" for run in (first, *others))
        for run in others:
            run.getparent().remove(run)


def _require_few_elements(roots: list[Element]) -> None:
    count = sum(int(root.xpath("count(//*)")) - sum(1 for _each in root.iter(*_FORMATTING)) for root in roots)
    if count > MAX_CONVERTED:
        raise Refused(_("It holds more than %d XML elements. Split it.") % MAX_CONVERTED)


def _write_notes(body: Element, kind: str, notes: Element, styles: Styles) -> None:
    """A note often limits what it is attached to, so it is written there, in brackets."""
    texts = {
        attribute(note, "id"): one_line(" ".join(map(text_of, note.iterfind(".//{*}p")))) for note in notes
    }
    references = list(body.iter(f"{{*}}{kind}Reference"))
    if sum(len(texts.get(attribute(each, "id"), "")) for each in references) > MAX_TEXT:
        raise too_large(MAX_TEXT)
    for reference in reversed(references):
        run, paragraph = reference.getparent(), next(reference.iterancestors("{*}p"))
        run.remove(reference)
        if not (text := texts.get(attribute(reference, "id"))):
            continue
        if styles.is_heading(paragraph):
            paragraph.addnext(below := paragraph.makeelement(paragraph.tag))
            below.append(new_run(paragraph, text))
        else:
            run.addnext(new_run(paragraph, f" ({text})"))
