"""From HTML elements to the tree. Markdown, reStructuredText, Word and the rest also pass through here."""

import re

from lxml.html import HtmlElement

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.html_tables import holds_data, read_table, rows_of
from provenance.ingest.readers.inline import inline_code, link, one_line, paragraph
from provenance.ingest.readers.tree import Callout, CodeBlock, Heading, Items, Labelled, Node, Paragraph
from provenance.ingest.readers.widgets import LABEL

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    {"p", "div", "section", "article", "main", "header", "aside", "blockquote", "figure", "figcaption", "hr"}
    | {"ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "address", "form", "fieldset", "center"}
    | {"table", "caption", "tr", "td", "th", "pre", "body", *_HEADINGS}
)
_CODE = frozenset({"code", "kbd", "samp", "tt"})
_NOTE_KINDS = frozenset({"note", "tip", "warning", "caution", "important", "danger", "info", "hint"})
_NOTE_BOXES = frozenset(
    """
    admonition admonitionblock callout alert custom-block markdown-alert book-hint notice
    theme-admonition confluence-information-macro
    """.split()  # noqa: SIM905
)
_NOTE_TITLE = (
    "(*[1][self::h2 or self::h3 or self::h4 or self::h5"
    " or contains(@class, 'title') or contains(@class, 'eading')]"
    " | table[.//td[1]/img]//th)[1]"
)
_LANGUAGE = re.compile(r"\b(?:lang|language|highlight)-(?!default|none|text)([\w+#-]+)")
# Highlighters wrap each line in an element, and may leave the line breaks to CSS.
_STYLED_LINES = "(code | .)/div | code/span[@class='line' or contains(@class, 'token-line')]"
_BREAK = "\x00"  # cannot occur in parsed text
_SHORT_DEFINITION = 300


class TreeBuilder:
    def __init__(self, context: ReadingContext) -> None:
        self.context = context
        self.anchor = ""  # the last id seen with no text after it, which links to the next heading

    def inside(self, element: HtmlElement) -> list[Node]:
        nodes: list[Node] = []
        words: list[str] = []
        self._gather(element, nodes, words)
        self._end_paragraph(nodes, words)
        return nodes

    def _gather(self, element: HtmlElement, nodes: list[Node], words: list[str]) -> None:
        self.anchor = element.get("id") or (element.tag == "a" and element.get("name")) or self.anchor
        self._add_text(element.text, words)
        for child in element:
            if child.tag in _BLOCKS or LABEL in child.attrib or _is_code_block(child):
                self._end_paragraph(nodes, words)
                nodes += self._block(child)
            elif child.tag == "br":
                words.append(_BREAK)
            elif child.tag in _CODE or child.tag in ("sup", "a"):
                if len(child) and next(child.iterdescendants(*_BLOCKS), None) is not None:
                    self._gather(child, nodes, words)
                else:
                    self.anchor = child.get("id") or child.get("name") or self.anchor
                    self._add_text(self._inline(child), words)
            else:
                self._gather(child, nodes, words)
            self._add_text(child.tail, words)

    def _add_text(self, text: str | None, words: list[str]) -> None:
        if text:
            words.append(text)
            if not text.isspace():
                self.anchor = ""

    def _end_paragraph(self, nodes: list[Node], words: list[str]) -> None:
        if words:
            nodes += paragraph(*"".join(words).split(_BREAK))
            words.clear()

    def _block(self, element: HtmlElement) -> list[Node]:
        tag = element.tag
        if label := element.attrib.pop(LABEL, ""):
            return [Labelled(label, self._block(element))]
        if tag in _HEADINGS:
            fragment, self.anchor = _own_anchor(element) or self.anchor, ""
            return [Heading(_HEADINGS[tag], self.text(element), fragment)]
        if tag in ("pre", "code"):
            self.anchor = ""
            return [_code(element)]
        if tag in ("ul", "ol"):
            return self._list(element)
        if tag == "dl":
            return self._definitions(element)
        if tag == "table":
            return self._table(element)
        if tag == "details" and (summary := element.find("summary")) is not None:
            label = self.text(summary)
            summary.drop_tree()
            return [Labelled(label, self.inside(element), element.get("id") or summary.get("id", ""))]
        if _is_note(element):
            return [self._note(element)]
        return self.inside(element)

    def _list(self, element: HtmlElement) -> list[Node]:
        if next(element.iterdescendants("h1", "h2", "h3", "h4"), None) is not None and element.tag == "ul":
            return self.inside(element)  # it lays out sections
        lists = [Items([], _number(element.get("start")) if element.tag == "ol" else None)]
        for child in element:
            if element.tag == "ol" and "value" in child.attrib:  # `sections_of` joins lists that count on
                lists.append(Items([], _number(child.get("value"))))
            items = lists[-1].items
            if child.tag == "li" or not items:
                items.append([])
            items[-1] += self._block(child) + paragraph(child.tail or "")
        return [*paragraph(element.text or ""), *(each for each in lists if each.items)]

    def _definitions(self, element: HtmlElement) -> list[Node]:
        """If an entry has an id or is long, every entry becomes a section. Otherwise they form a list."""
        entries: list[tuple[list[HtmlElement], list[HtmlElement]]] = []
        for child in element.xpath("*[not(self::div[dt])] | div[dt]/*"):
            if not entries or (child.tag == "dt" and entries[-1][1]):
                entries.append(([], []))
            entries[-1][child.tag != "dt"].append(child)
        are_sections = "field-list" not in element.get("class", "") and any(
            any(term.get("id") or "sig" in term.classes for term in terms)
            or sum(len(one_line(each.text_content())) for each in meanings) > _SHORT_DEFINITION
            for terms, meanings in entries
        )
        nodes = [node for terms, meanings in entries for node in self._definition(terms, meanings)]
        return nodes if are_sections else [Items([[node] for node in nodes])]

    def _definition(self, terms: list[HtmlElement], meanings: list[HtmlElement]) -> list[Node]:
        fragment = next(filter(None, (term.get("id") for term in terms)), "")
        # Sphinx's signatures hold the defaults, so they belong to the text; the name is enough for a heading.
        signatures = [inline_code(one_line(term.text_content())) for term in terms if "sig" in term.classes]
        names = [_signature_name(term) if "sig" in term.classes else self.text(term) for term in terms]
        label = ", ".join(dict.fromkeys(filter(None, map(one_line, names))))
        nodes = [node for each in meanings for node in self._block(each)]
        if label and (nodes or signatures):
            return [Labelled(label, paragraph(*signatures) + nodes, fragment)]
        return paragraph(label) + nodes

    def _table(self, table: HtmlElement) -> list[Node]:
        caption = paragraph(*map(self.text, table.findall("caption")))
        if holds_data(table):
            self.anchor = ""
            return [*caption, read_table(table, self.text)]
        if table.find("thead") is None:
            return self.inside(table)
        # One column under a header: each row is an entry, such as a function with its example.
        rows = [self.inside(row) for row in rows_of(table) if row.getparent().tag != "thead"]
        return caption + [node for row in rows for node in _as_one_block(row)] or self.inside(table)

    def _note(self, element: HtmlElement) -> Callout:
        kinds = (name.rpartition("-")[2] for name in element.classes)
        label = next((kind.title() for kind in kinds if kind in _NOTE_KINDS), "Note")
        for title in element.xpath(_NOTE_TITLE):
            label = one_line(self.text(title)) or label
            title.drop_tree()
        for frame in element.xpath("table[.//td[1]/img]"):  # DocBook sets its icon beside the text
            frame.set("role", "presentation")
        return Callout(label, self.inside(element))

    def text(self, element: HtmlElement) -> str:
        """An element's content as inline text, for a heading, a label or a table's cell."""
        parts = [element.text or ""]
        for child in element:
            parts += self._inline(child), child.tail or ""
        return "".join(parts)

    def _inline(self, element: HtmlElement) -> str:
        tag = element.tag
        if tag in _CODE or tag == "pre":
            return inline_code(one_line(element.text_content()))
        if tag == "sup":
            return _superscript(element)
        if tag == "img":  # comparison tables say yes and no with pictures
            return element.get("alt", "") if next(element.iterancestors("td"), None) is not None else ""
        if tag == "a":
            return self._link(element)
        if tag == "li" and element.getnext() is not None:
            return f" {self.text(element).rstrip()}; "
        label = f"{element.get(LABEL)}: " if LABEL in element.attrib else ""
        return f" {label}{self.text(element)} " if tag in _BLOCKS or tag == "br" else self.text(element)

    def _link(self, element: HtmlElement) -> str:
        text, href = self.text(element), element.get("href", "").strip()
        # API docs link each name in code to its definition. Those links only add noise.
        is_name = (
            text.startswith("`") and text.endswith("`") and ("//" not in href or "title" in element.attrib)
        )
        return text if is_name or not href or href == "#" else link(text, self.context.address(href))


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 9 else 1


def _is_code_block(element: HtmlElement) -> bool:
    return element.tag == "code" and len(element) > 0 and element.find("br") is not None


def _is_note(element: HtmlElement) -> bool:
    names = element.get("class", "").split()
    is_box = element.tag in ("div", "aside", "blockquote", "figure")
    return is_box and not (_NOTE_KINDS.isdisjoint(names) and _NOTE_BOXES.isdisjoint(names))


def _code(element: HtmlElement) -> CodeBlock:
    for line_break in element.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "").removeprefix("\n")
    for line in element.xpath(_STYLED_LINES):
        if not (line.text_content() + (line.tail or "")).endswith("\n"):
            line.tail = (line.tail or "") + "\n"
    around = (*element.findall("code"), element, *list(element.iterancestors())[:2])
    language = _LANGUAGE.search(" ".join(each.get("class", "") for each in around))
    return CodeBlock(element.text_content(), language[1] if language else "")


def _as_one_block(nodes: list[Node]) -> list[Node]:
    lines = [node.text for node in nodes if isinstance(node, Paragraph)]
    return paragraph(*lines) if len(lines) == len(nodes) else nodes


def _signature_name(term: HtmlElement) -> str:
    parts = term.xpath("*[contains(@class, 'descclassname') or contains(@class, 'descname')]")
    name = "".join(part.text_content() for part in parts) or term.text_content()
    return inline_code(term.get("id") if term.get("id", "").endswith(f".{name}") else one_line(name))


def _superscript(element: HtmlElement) -> str:
    """Drops a footnote mark, and writes an exponent with ^ so that 10 to the 6th is not read as 106."""
    text = element.text_content().strip()
    if element.find(".//a") is not None or element.getparent().tag == "a" or text.startswith("["):
        return ""
    return f"^{text}" if text.lstrip("-−").isdigit() else text


def _own_anchor(heading: HtmlElement) -> str:
    return heading.get("id") or next(iter(heading.xpath(".//@id | .//a/@name")), "")[:]
