"""PowerPoint decks: a section for each slide that is shown, without the speaker's notes."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from django.utils.translation import gettext as _
from lxml.etree import strip_elements

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, first_heading
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.office import Element, links_of, parts_of, properties_of, xml_of
from provenance.ingest.readers.slides.pictures import Pictures
from provenance.ingest.readers.slides.shapes import OFF, ON, Shape, in_reading_order, plain_text
from provenance.ingest.readers.slides.slide import Deck, Slide, reference

_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_slides(data: bytes, context: ReadingContext) -> Document:
    parts = parts_of(data)
    name = links_of(parts, "")["officeDocument"]
    presentation, links = xml_of(parts, name), links_of(parts, name)
    deck = Deck(parts, Pictures(data), presentation.find("{*}sldSz").attrib)
    names = dict.fromkeys(links[reference(each)] for each in presentation.iterfind("{*}sldIdLst/{*}sldId"))
    html = ""
    for number, slide in enumerate((Slide(deck, each) for each in names), start=1):
        if slide.root.get("show") in OFF:
            context.report(_("The hidden slide %d") % number)
        else:
            html += "".join(_Writer(slide, number, context).blocks())
    nodes = html_nodes(html, context)
    title, author, modified = properties_of(parts)
    return Document(html, nodes, "powerpoint", first_heading(nodes) or title, author, modified)


class _Writer:
    def __init__(self, slide: Slide, number: int, context: ReadingContext) -> None:
        self.slide, self.number, self.context = slide, number, context

    def blocks(self) -> Iterator[str]:
        shapes = []
        for shape in self.slide.shapes:
            if not self.slide.shows(shape):
                self._report_hidden(plain_text(shape.element))
            elif shape.role not in _MARGINS:
                shapes.append(shape)
                self._drop_covered(shape)
        title = " ".join(
            self._text(each, shape)
            for shape in shapes
            if shape.role in _TITLES
            for each in shape.element.iter("{*}p")
        )
        # Without a heading of its own, a slide would be read as part of the one before.
        level = 1 if self.number == 1 and title.strip() else 2
        yield f"<h{level}>{title.strip() or f'Slide {self.number}'}</h{level}>"
        bodies = {shape: self._body(shape) for shape in shapes if shape.role not in _TITLES}
        for part in in_reading_order([shape for shape in bodies if bodies[shape]]):
            if isinstance(part, Shape):
                yield bodies[part]
            else:
                rows = ("<tr>" + "".join(f"<td>{bodies[shape]}</td>" for shape in row) for row in part)
                yield f"<table>{''.join(rows)}</table>"
        notes = xml_of(self.slide.deck.parts, self.slide.links.get("notesSlide", ""))
        if notes.find(".//{*}r/{*}t") is not None:
            self.context.report(_("The speaker's notes"))

    def _drop_covered(self, shape: Shape) -> None:
        for part in self.slide.covered(shape):
            text = plain_text(part).strip() or "SmartArt"
            self.context.report(
                _("Text that may be covered on slide %(number)d: %(text)s")
                % {"number": self.number, "text": text}
            )
            strip_elements(part, "{*}r", "{*}fld", "{*}relIds", "{*}tbl")

    def _body(self, shape: Shape) -> str:
        element = shape.element
        if (table := element.find(".//{*}tbl")) is not None:
            return self._table(table, shape)
        if element.find(".//{*}chart") is not None:
            self.context.report(_("The chart on slide %d") % self.number)
        if (diagram := element.find(".//{*}relIds")) is not None:  # SmartArt
            element = self.slide.deck.take(self.slide.links.get(reference(diagram, "dm"), ""))
        written = [(each, text) for each in element.iter("{*}p") if (text := self._text(each, shape)).strip()]
        return self._outline(written, shape, 0)

    def _outline(self, paragraphs: list[tuple[Element, str]], shape: Shape, depth: int) -> str:
        """Each paragraph at this depth, with the deeper ones that follow it."""
        entries: list[list[tuple[Element, str]]] = []
        for entry in paragraphs:
            if not entries or shape.depth(entry[0]) <= depth:
                entries.append([])
            entries[-1].append(entry)
        html = ""
        for first, alike in groupby(entries, lambda each: shape.first_number(each[0][0])):
            items = [f"<p>{own[1]}</p>{self._outline(rest, shape, depth + 1)}" for own, *rest in alike]
            if first is None and not depth:
                html += "".join(items)
            else:
                tag = "ol" if first else "ul"
                html += f'<{tag} start="{first}"><li>{"<li>".join(items)}</{tag}>'
        return html

    def _table(self, table: Element, shape: Shape) -> str:
        html, has_header = "", table.find("{*}tblPr[@firstRow='1']") is not None
        for number, row in enumerate(table.iterfind("{*}tr")):
            html, tag = f"{html}<tr>", "th" if has_header and not number else "td"
            for cell in row.iterfind("{*}tc"):
                if cell.get("hMerge") not in ON and cell.get("vMerge") not in ON:
                    across, down = (escape(cell.get(name, "1")) for name in ("gridSpan", "rowSpan"))
                    text = " ".join(self._text(each, shape) for each in cell.iter("{*}p"))
                    html += f'<{tag} colspan="{across}" rowspan="{down}">{text}</{tag}>'
        return f"<table>{html}</table>"

    def _text(self, paragraph: Element, shape: Shape) -> str:
        html = hidden = ""
        for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
            text, properties = run.findtext("{*}t", ""), run.find("{*}rPr")
            if run.tag.endswith("}br"):
                html += "<br>"
            elif properties is None:
                html += escape(text)
            elif self.slide.hides(properties, shape):
                hidden += text
            else:
                html += self._marked_up(escape(text), properties)
        self._report_hidden(hidden)
        return html

    def _marked_up(self, html: str, properties: Element) -> str:
        if properties.get("strike", "noStrike") != "noStrike":
            return f"<s>{html}</s>"
        if properties.get("baseline", "0")[0] not in "-0":
            return f"<sup>{html}</sup>"
        link = properties.find("{*}hlinkClick")
        address = "" if link is None else self.slide.links.get(reference(link), "")
        return f'<a href="{escape(address[:2000])}">{html}</a>' if ":" in address else html

    def _report_hidden(self, text: str) -> None:
        if text.strip():
            self.context.report(_("Hidden text: %s") % text)
