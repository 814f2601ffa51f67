"""AsciiDoc's attributes, conditions and includes, and the markup inside a line."""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.inline import without_invisibles
from provenance.ingest.readers.snippets import between_marks, numbered_lines

_LONGEST_VALUE = 10_000
_BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "plus": "+", "asterisk": "*", "vbar": "\\|"}
_BUILT_IN |= {"amp": "&", "lt": "<", "gt": ">", "startsb": "[", "endsb": "]", "caret": "^", "tilde": "~"}
_BUILT_IN |= {"backslash": "\\", "backtick": "`", "apos": "'", "quot": '"', "cpp": "C++", "deg": "°"}
_ATTRIBUTE = re.compile(r":(!?)([\w-]+)(!?):(?: +(.*))?")
_REFERENCE = re.compile(r"(?<![\\$])\{([A-Za-z][\w-]*)\}")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\[]*)\[(.*)\]")
_INCLUDE = re.compile(r"include::([^\[]+)\[(.*)\]")
_INLINE = re.compile(
    r"(?<!\w)`\+?(?P<code>[^`\n]+?)\+?`(?!\w)|``(?P<code2>[^`\n]+)``"
    r"|(?:link:(?P<target>[^\s\[]+)|(?P<url>(?:https?://|mailto:)[^\s\[]+)|xref:(?P<page>[^\s\[]+))\[(?P<words>[^\]]{0,500})\]"
    r"|<<(?P<anchor>[^,<>]{1,200})(?:, *(?P<about>[^<>]{1,500}))?>>"
    r"|(?P<macro>(?<!\w)[a-z]{3,20}):(?P<subject>[^\s\[:]{0,200})\[(?P<detail>[^\]]{0,1000})\]"
    r"|\[\[[\w:.-]+\]\]|\[[.#][\w.-]+\](?=[#*_`])|(?P<break> \+$)"
    r"|(?P<pair>\*\*|__|##|\+\+)(?P<inside>[^\n]{1,500}?)(?P=pair)"
    r"|(?<![\w\\])(?P<mark>[*_#+])(?P<marked>\S|\S.{0,500}?\S)(?P=mark)(?!\w)",
    re.M | re.S,
)


def prepared_lines(text: str, context: ReadingContext, chain: tuple[Path, ...] = ()) -> Iterator[str]:
    values = context.variables
    holds: list[bool] = []

    def filled(line: str) -> str:
        def value(found: re.Match[str]) -> str:
            known = context.variable(found[1])
            return _BUILT_IN.get(found[1], found[0]) if known is None else known

        return _REFERENCE.sub(value, line)

    for line in map(str.rstrip, without_invisibles(text).splitlines()):
        if condition := _CONDITION.fullmatch(line):
            kind, names, rest = condition.groups()
            if kind == "endif":
                del holds[-1:]
                continue
            is_set = (all if "+" in names else any)(name in values for name in re.split("[,+]", names))
            is_met = kind != "ifeval" and is_set == (kind == "ifdef")
            if kind == "ifeval":
                context.report(line)
            if kind == "ifeval" or not rest:
                holds.append(is_met)
            line = rest if is_met else ""
            if not line:
                continue
        if not all(holds):
            continue
        if attribute := _ATTRIBUTE.fullmatch(line):
            values[attribute[2]] = filled(attribute[4] or "")[:_LONGEST_VALUE]
            if attribute[1] or attribute[3]:
                del values[attribute[2]]
        elif include := _INCLUDE.fullmatch(filled(line)):
            yield from _included(include[1], include[2], context, chain)
        else:
            yield filled(line)


def _included(name: str, options: str, context: ReadingContext, chain: tuple[Path, ...]) -> Iterator[str]:
    antora = re.sub(r"^(partial|example)\$", r"../\1s/", name)
    text, chain = context.include(antora, chain)
    if text and (tags := re.search(r"\btags?=\"?([\w;-]+)", options)):
        parts = [between_marks(text, rf"tag::{tag}\[\]", rf"end::{tag}\[\]") for tag in tags[1].split(";")]
        if None in parts:
            context.report(f"include::{name}[{options}]")
        text = "".join(filter(None, parts))
    elif lines := re.search(r"\blines=\"?([\d.;,-]+)", options):
        text = numbered_lines(text, lines[1].replace("..-1", "..").replace(";", ","))
    return prepared_lines(re.sub(r"(?m)^.*\b(?:tag|end)::[\w-]+\[\].*\n?", "", text), context, chain)


def inline_html(text: str, context: ReadingContext) -> str:
    parts: list[str] = []
    position = 0
    for found in _INLINE.finditer(text):
        parts += _plain(text[position : found.start()], context), _marked_up(found, context)
        position = found.end()
    return "".join([*parts, _plain(text[position:], context)])


def _plain(text: str, context: ReadingContext) -> str:
    return escape(_REFERENCE.sub(lambda found: context.gap(found[0]), text).replace("\\{", "{"))


def _marked_up(found: re.Match[str], context: ReadingContext) -> str:
    if code := found["code"] or found["code2"]:
        return f"<code>{escape(code)}</code>"
    if address := found["target"] or found["url"] or found["page"]:
        words = re.sub(r", *\w+=.*|\^$", "", found["words"]).strip('"') or re.sub(r"\.adoc\b", "", address)
        text = inline_html(words, context) if found["words"] else _plain(words, context)
        return f'<a href="{_plain(address, context)}">{text}</a>'
    if anchor := found["anchor"]:
        words = found["about"] or anchor.replace("_", " ")
        address = anchor if "#" in anchor else f"#{anchor}"
        return f'<a href="{escape(address)}">{inline_html(words, context)}</a>'
    if macro := found["macro"]:
        if macro in ("image", "footnote", "indexterm", "anchor", "icon"):
            return ""
        gap = " → " if macro == "menu" else " "
        return escape(gap.join(filter(None, [found["subject"], found["detail"]])))
    return "<br>" if found["break"] else inline_html(found["inside"] or found["marked"] or "", context)
