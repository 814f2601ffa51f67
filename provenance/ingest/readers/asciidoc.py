"""The common part of AsciiDoc. The established converter for Python would run a page's macros."""

import csv
import io
import re
from collections import Counter, deque
from html import escape
from textwrap import dedent
from typing import Any

from provenance.ingest.readers.asciidoc_text import inline_html, prepared_lines
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, first_heading
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.snippets import NOTE_KINDS, PLAIN, code_html, labelled, note

_DELIMITER = re.compile(r"([-.=*_+/])\1{3,}|--|[|,:]={3,}|```\w*")
_HEADING = re.compile(r"(={1,6}|#{1,6}) +(.+?)(?: +=+)?")
_STYLE = re.compile(r"\[(?!\[)(.*)\]")
_ANCHOR = re.compile(r"\[\[([\w:.-]+)(?:,.*)?\]\]")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d+\.|<\d+>) +(.*)")
_TERM = re.compile(r"\s*(?!//)(\S.{0,200}?)(:{2,4}|;;)(?: +(.*))?")
_NOTE = re.compile(r"(NOTE|TIP|IMPORTANT|WARNING|CAUTION): +")
_CELL = re.compile(r"(?:(?:^|(?<=\s))(\d*)(?:\.(\d+))?([+*])?[<^>.]*[adehlms]?)?(?<!\\)\|", re.M)
_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}
_UNDERLINES = {"=": 1, "-": 2, "~": 3, "^": 4}

Lines = deque[str]


def read_asciidoc(text: str, context: ReadingContext) -> Document:
    html = _Blocks(context).all(deque(prepared_lines(text, context)))
    nodes = html_nodes(html, context)
    return Document(text, nodes, "asciidoc", title=first_heading(nodes))


def _marker(line: str) -> str:
    """The marker of a list item or a term, such as `**` or `::`. Items of one list have the same one."""
    if item := _ITEM.fullmatch(line):
        return re.sub(r"\d+", "1", item[1])
    term = _TERM.fullmatch(line)
    return term[2] if term else ""


def _with_bars(table: str, mark: str, style: str) -> str:
    """A table of comma, tab or colon-separated values, written as an ordinary one."""
    form = re.search(r"format=\"?(csv|tsv|dsv)", style)
    if (mark := _SEPARATORS[form[1]] if form else mark) == "|":
        return table
    chosen = re.search(r"separator=\"?(\\t|.)", style)
    separator = chosen[1].replace("\\t", "\t") if chosen else mark
    escaping: dict[str, Any] = {"quoting": csv.QUOTE_NONE, "escapechar": "\\"} if mark == ":" else {}
    rows = csv.reader(io.StringIO(table), delimiter=separator, skipinitialspace=True, **escaping)
    return "\n".join("".join("|" + cell.replace("|", "\\|") + " " for cell in row) for row in rows)


class _Blocks:
    def __init__(self, context: ReadingContext) -> None:
        self.context = context

    def all(self, lines: Lines, *, tabs: bool = False) -> str:
        parts = []
        while lines:
            parts.append(self._next(lines, (), tabs=tabs))
        return "".join(parts)

    def _inline(self, text: str) -> str:
        return inline_html(text, self.context)

    def _next(self, lines: Lines, markers: tuple[str, ...], *, tabs: bool = False) -> str:
        """One block, with the lines above it that give its title, anchor and style."""
        style = title = anchor = ""
        while lines:
            line = lines.popleft()
            if found := _ANCHOR.fullmatch(line):
                anchor = found[1]
            elif found := _STYLE.fullmatch(line):
                style += f",{found[1]}" if style else found[1]
                anchor = "".join(re.findall(r"#([\w-]+)", found[1])[:1]) or anchor
            elif re.match(r"\.[^\s.]", line):
                title = line[1:]
            elif (
                line.strip()
                and line not in ("+", "'''", "<<<")
                and not re.match(r"//(?!//)|(?:image|video|toc)::", line)
            ):
                break
        else:
            return ""
        if heading := self._heading(line, lines, anchor):
            return heading
        kind = re.split(r"[,%#.]", style)[0].lower()
        html = self._body(line, lines, style, markers, tabs)
        if kind in NOTE_KINDS:
            return html.join(note(kind, title))
        if "%collapsible" in style:
            return html.join(labelled(title))
        return "" if kind == "comment" else f"<p>{self._inline(title)}</p>{html}"

    def _heading(self, line: str, lines: Lines, anchor: str) -> str:
        below = lines[0] if lines else ""
        if found := _HEADING.fullmatch(line):
            level, text = len(found[1]), found[2]
        elif (
            len(set(below)) == 1
            and below[0] in _UNDERLINES
            and abs(len(below) - len(line)) < 2
            and len(below) > 2
            and not _DELIMITER.fullmatch(line)
        ):
            level, text = _UNDERLINES[lines.popleft()[0]], line
        else:
            return ""
        anchor = anchor or ("_" + re.sub(r"\W+", "_", text.lower()).strip("_") if level > 1 else "")
        return f'<h{level} id="{escape(anchor)}">{self._inline(text)}</h{level}>'

    def _body(self, line: str, lines: Lines, style: str, markers: tuple[str, ...], tabs: bool) -> str:
        language = "".join(re.findall(r"^(?:source)?[^,]*, *([\w+#-]+)", style))
        if _DELIMITER.fullmatch(line):
            inner = []
            while lines and (following := lines.popleft()) != (line[:3] if line[0] == "`" else line):
                inner.append(following)
            text = "\n".join(inner)
            if line[0] in "|,:":
                return self._table(_with_bars(text, line[0], style), style)
            if line[0] in "/+":
                return text if line[0] == "+" else ""
            if line[0] in ".`" or line.startswith("---") or style.startswith("source"):
                return code_html(text, language or line[3:].strip(".-"))
            return self.all(deque(inner), tabs=style.startswith("tabs")).join(PLAIN)
        if marker := _marker(line):
            lines.appendleft(line)
            return self._list(lines, (*markers, marker), tabs)
        text = "\n".join([line, *self._rest_of_paragraph(lines, in_list=bool(markers))])
        if line[0].isspace() or style.startswith(("source", "literal", "listing", "verse")):
            return code_html(dedent(text), language)
        if found := _NOTE.match(text):
            return f"<p>{self._inline(text[found.end() :])}</p>".join(note(found[1].lower()))
        return f"<p>{self._inline(text)}</p>"

    def _rest_of_paragraph(self, lines: Lines, *, in_list: bool) -> list[str]:
        rest = []
        while lines and lines[0].strip() not in ("", "+") and not _DELIMITER.fullmatch(lines[0]):
            if _STYLE.fullmatch(lines[0]) or (in_list and _marker(lines[0])):
                break
            if not (line := lines.popleft()).startswith("//"):
                rest.append(line)
        return rest

    def _list(self, lines: Lines, markers: tuple[str, ...], tabs: bool) -> str:
        marker, items = markers[-1], []
        while lines and _marker(lines[0]) == marker:
            line = lines.popleft()
            item, term = _ITEM.fullmatch(line), _TERM.fullmatch(line)
            first = item[2] if item else (term and term[3]) or ""
            while not first and lines and not lines[0].strip():
                lines.popleft()
            html = self._inline("\n".join([first, *self._rest_of_paragraph(lines, in_list=True)]))
            html = f"<p>{html}</p>{self._attached(lines, markers)}"
            if item or not term:
                items.append(f"<li>{html}</li>")
            elif tabs:
                items.append(f"<dd>{html.join(labelled(term[1]))}</dd>")
            else:
                items.append(
                    f"<dt>{self._inline(term[1])}</dt>" + ("" if html == "<p></p>" else f"<dd>{html}</dd>")
                )
        if tabs:
            return "".join(items)
        tag = "dl" if marker[0] in ":;" else "ul" if marker[0] in "*-" else "ol"
        return f"<{tag}>{''.join(items)}</{tag}>"

    def _attached(self, lines: Lines, markers: tuple[str, ...]) -> str:
        """The blocks that `+` ties to an item, and the lists inside it."""
        html = ""
        while lines:
            if not lines[0].strip():
                lines.popleft()
            elif lines[0] == "+" or lines[0] == "--" or _marker(lines[0]) not in ("", *markers):
                html += self._next(lines, markers)
            else:
                break
        return html

    def _table(self, text: str, style: str) -> str:
        pieces = _CELL.split(text)[1:]
        cells = [pieces[place : place + 4] for place in range(0, len(pieces), 4)]
        first_line = text.strip().partition("\n")[0]
        columns = re.search(r"cols=(?:\"([^\"]*)\"|([^,]*))", style)
        specs = (
            re.split("[,;]", columns[1] or columns[2]) if columns else [""] * len(_CELL.findall(first_line))
        )
        counts = (
            re.match(r"\s*(\d{1,3})(?:\*|$)" if len(specs) == 1 else r"\s*(\d{1,3})\*", each)
            for each in specs
        )
        width = sum(int(count[1]) if count else 1 for count in counts) or 1
        has_header = "noheader" not in style and ("header" in style or text.startswith(f"{first_line}\n\n"))
        rows, filled = [""], Counter[int]()
        for across, down, sign, content in cells:
            while filled[len(rows)] >= width:
                rows.append("")
            across, down = (min(int((each or "1")[:3]), 100) if sign == "+" else 1 for each in (across, down))
            filled.update(dict.fromkeys(range(len(rows), len(rows) + down), across))
            tag = "th" if has_header and len(rows) == 1 else "td"
            html = self.all(deque(content.strip().replace("\\|", "|").split("\n")))
            rows[-1] += f'<{tag} colspan="{across}" rowspan="{down}">{html}</{tag}>'
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
