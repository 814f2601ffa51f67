"""HTML pages: the main content with its headings, tables and code."""

import re

import lxml.etree
import lxml.html
from django.utils.translation import gettext as _
from lxml.html import HtmlElement

from provenance.ingest.readers.boilerplate import main_content, strip_boilerplate
from provenance.ingest.readers.document import Document, Outline, inline_code, one_line, stated_time
from provenance.runtime.errors import Refused

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_TERM_LEVEL = 7
_BLOCKS = frozenset(
    {"p", "div", "section", "article", "main", "header", "aside", "blockquote", "figure", "figcaption", "hr"}
    | {"ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "address", "form", "fieldset", "center"}
    | {"table", "caption", "tr", "td", "th", "pre", "body", *_HEADINGS}
)
_CODE = frozenset({"code", "kbd", "samp", "tt"})
_CALLOUTS = frozenset({"note", "tip", "warning", "caution", "important", "admonition", "callout", "example"})
_BREAK = "\x00"  # cannot occur in parsed text
_MAX_SPAN = 100


def parse_html(text: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = lxml.etree.fromstring(text.replace("\x00", "").encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Refused(_("Its HTML is nested too deeply or holds too long a run of text."))
    return lxml.html.Element("html") if page is None else page


def read_html(text: str) -> Document:
    page = parse_html(text)
    meta = {
        (each.get("name") or each.get("property") or "").lower(): each.get("content", "")
        for each in page.iter("meta")
    }
    title = one_line(page.findtext("head/title") or "")
    outline = Outline()
    _Walker(outline).block(main_content(page))
    dates = (meta.get(name) for name in ("article:modified_time", "og:updated_time", "dcterms.modified"))
    heading = outline.title.replace("`", "")
    return Document(
        text,
        outline.sections,
        "html",
        title=heading if heading and (not title or title.startswith(heading)) else title,
        author=one_line(meta.get("author", "")),
        updated_at=next(filter(None, map(stated_time, dates)), None),
    )


def add_html(outline: Outline, text: str) -> None:
    page = parse_html(text)
    strip_boilerplate(page)
    _Walker(outline).block(page)


class _Walker:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.words: list[str] = []
        self.anchor = ""  # the last id passed since any text: where a link to the next heading points

    def block(self, element: HtmlElement) -> None:
        self.flush()
        tag = element.tag
        if tag in _HEADINGS and not _CALLOUTS.intersection(element.getparent().classes):
            self.outline.heading(_HEADINGS[tag], _text(element), _own_anchor(element) or self.anchor)
            self.anchor = ""
        elif tag == "summary" or (tag == "dt" and element.get("id")):
            self.outline.heading(_TERM_LEVEL, _text(element), element.get("id") or self.anchor)
            self.anchor = ""
        elif tag == "pre":
            self.code(element)
        elif tag == "table" and _holds_data(element):
            self.outline.paragraph(*map(_text, element.findall("caption")))
            self.outline.table(_rows(element))
            self.anchor = ""
        else:
            if tag == "li":
                self.outline.item(_marker(element))
            self.inside(element)
            self.flush()
            if tag == "li":
                self.outline.item("")
            elif tag == "details" or (tag == "dl" and element.find("dt[@id]") is not None):
                self.outline.close(_TERM_LEVEL)

    def inside(self, element: HtmlElement) -> None:
        self.anchor = element.get("id") or (element.tag == "a" and element.get("name")) or self.anchor
        self.say(element.text)
        for child in element:
            if child.tag in _BLOCKS:
                self.block(child)
            elif child.tag == "code" and child.find("br") is not None:
                self.flush()
                self.code(child)
            elif child.tag in _CODE and child.find(".//pre") is None:
                self.say(inline_code(one_line(child.text_content())))
            elif child.tag == "br":
                self.words.append(_BREAK)
            elif child.tag == "sup":
                self.say(_superscript(child))
            else:
                self.inside(child)
            self.say(child.tail)

    def code(self, element: HtmlElement) -> None:
        for line_break in element.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "").removeprefix("\n")
        classes = " ".join(each.get("class", "") for each in (element, *element.findall("code")))
        language = re.search(r"\blang(?:uage)?-([\w+#-]+)", classes)
        self.outline.code(element.text_content(), language[1] if language else "")
        self.anchor = ""

    def say(self, text: str | None) -> None:
        if text:
            self.words.append(text)
            if not text.isspace():
                self.anchor = ""

    def flush(self) -> None:
        if self.words:
            self.outline.paragraph(*"".join(self.words).split(_BREAK))
            self.words.clear()


def _text(element: HtmlElement) -> str:
    """Everything inside, for a place that takes one line."""
    parts = [element.text or ""]
    for child in element:
        if child.tag in _CODE or child.tag == "pre":
            parts.append(inline_code(one_line(child.text_content())))
        elif child.tag == "sup":
            parts.append(_superscript(child))
        elif child.tag == "img":  # comparison tables say yes and no with pictures
            parts.append(child.get("alt", "") if element.tag == "td" else "")
        else:
            parts.append(f" {_text(child)} " if child.tag in _BLOCKS or child.tag == "br" else _text(child))
        parts.append(child.tail or "")
    return "".join(parts)


def _superscript(element: HtmlElement) -> str:
    """A footnote mark goes. An exponent is set off, or 10 to the 6th would read as 106."""
    text = element.text_content().strip()
    if element.find(".//a") is not None or element.getparent().tag == "a" or text.startswith("["):
        return ""
    return f"^{text}" if text.lstrip("-−").isdigit() else text


def _own_anchor(heading: HtmlElement) -> str:
    return next(iter(heading.xpath("@id") or heading.xpath(".//@id | .//a/@name")), "")[:]


def _marker(item: HtmlElement) -> str:
    parent = item.getparent()
    if parent.tag != "ol":
        return "- "
    start = parent.get("start", "")
    return f"{(int(start) if start.isdecimal() and len(start) < 9 else 1) + parent.index(item)}. "


def _holds_data(table: HtmlElement) -> bool:
    """As opposed to a table that lays out a page or frames a note."""
    return table.get("role") != "presentation" and table.xpath(
        "not(.//table | .//h1 | .//h2 | .//h3) and boolean(.//tr[count(td | th) > 1])"
        " and (count(.//tr) > 1 or not(.//pre))"
    )


def _rows(table: HtmlElement) -> list[list[str]]:
    """A merged cell is repeated wherever it applies, so that each row can be read alone."""
    grid: list[dict[int, str]] = [{} for _row in table.iter("tr")]
    for number, row in enumerate(table.iter("tr")):
        column = 0
        cells = row.xpath("td | th")
        for cell in cells:
            while column in grid[number]:
                column += 1
            columns = range(column, column + (_span(cell, "colspan") if len(cells) > 1 else 1))
            for covered in grid[number : number + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(columns, _text(cell)))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")[:4]
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() else 1
