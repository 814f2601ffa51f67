"""Tags and fences that enclose Markdown, such as <Tab> or `::: tip`, rewritten as HTML blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from lxml.html.defs import tags as html_tags

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.markdown.components import Component
from provenance.ingest.readers.snippets import NOTE_KINDS, labelled, note

# These mark the lines that open and close a tag, for `dedented`, which removes them.
OPENS, CLOSES = "\x04", "\x05"
_INSIDE_A_TAG = re.compile(r"""[{}<>]|"(?:[^"\\]|\\.){0,5000}+"|'(?:[^'\\\n]|\\.){0,5000}+'""")
_TAG = re.compile(
    r"<(?P<jsx_end>/)?(?P<jsx>[A-Za-z][\w.-]*+)(?=[\s/>])"
    r"|\{\{[<%]-?\s*(?P<hugo_end>/\s*)?(?P<hugo>\w[\w/.-]*+)(?P<hugo_rest>.{0,2000}?)[>%]\}\}"
    r"|\{%-?\s*(?P<liquid_end>end|/)?(?P<liquid>[\w-]++)(?P<liquid_rest>.{0,2000}?)-?%\}"
    r"|^[ \t]*+(?P<fence>:{3,}+|/{3,}+)(?P<fence_rest>[^\n]*)"
    r"(?P<options>(?:\n {2,}[\w-]+:(?: [^\n]*)?$|\n {4,}- [^\n]*)*)",
    re.M | re.S,
)
_FENCE_WORDS = re.compile(r"\s*\{?\.?([\w.-]+)\}?\s*[|\[]?\s*(.*?)\]?(?:\{[^{}]*\})?\s*")
_INDENTED = re.compile(
    r"( *)(?:(?:!!!|\?\?\?\+?) *([\w-]+)(?: +[\w -]*?\"(.*)\"| +(.*))?|===[!+]* +\"(.*)\") *"
)
_NUXT_BLOCK = re.compile(r"(?m)^( *)::+(?:([a-z][\w-]*)(\{.*\})? *$(\n *---\n(?:.*\n){1,50}? *---$)?| *$)")
_TEMPLATE_LOGIC = ("if", "unless", "for", "case", "capture", "macro", "ifversion")
_SCRIPTED_ATTRIBUTE = re.compile(r"=\{|\s[@#]")


@dataclass
class _Tag:
    start: int
    end: int
    family: str
    component: Component
    is_closing: bool
    partner: "_Tag | None" = None
    html: str = ""


def with_enclosures(prose: str, context: ReadingContext) -> str:
    prose = _with_indented_blocks(prose)
    if context.tool == "nuxt":
        prose = _NUXT_BLOCK.sub(_as_fence, prose)
    parts, position, parents = [], 0, [Component("")]
    for tag in _paired(list(_tags(prose))):
        if tag.start < position:
            continue
        parts.append(prose[position : tag.start])
        position, component, partner = tag.end, tag.component, tag.partner
        margin = prose[max(0, tag.start - 200) : tag.start].rpartition("\n")[2]
        if tag.is_closing:
            parents = parents[:-1] or parents if partner else parents
            parts.append(tag.html)
        elif partner is None:
            is_last = not prose[tag.end : tag.end + 200].partition("\n")[0].strip()
            is_label = is_last and (not margin.strip() or margin.lstrip().startswith("#"))
            parts.append(_unpaired_html(tag, prose[tag.start : tag.end], context, is_label))
        elif tag.family == "liquid" and component.name in (*_TEMPLATE_LOGIC, "comment"):
            parts.append("" if component.name == "comment" else context.gap(prose[tag.start : tag.end]))
            position = partner.end
        else:
            opening, closing = component.wrapping(parents[-1])
            parents.append(component)
            if component.has_unread_attributes:
                context.report(prose[tag.start : tag.end])
            follows_another = (
                len(parts) > 1 and not parts[-1].strip() and parts[-2].rstrip(" ").endswith("\n\n")
            )
            if margin.strip() and not follows_another:  # inside a sentence or a table's cell
                label = component.first("label", "title")
                address = component.first("href", "to")
                opening, partner.html = (
                    (f'<a href="{address}">', "</a>") if address else (label and f"{label}: ", "")
                )
                partner.html += f" ({escape(component.facts)})" if component.facts and not label else ""
                parts.append(opening)
                continue
            margin = margin[: len(margin) - len(margin.lstrip())]
            before, after = (
                ("", "")
                if component.code_language is None
                else (f"~~~~~~{component.code_language}\n", f"\n{margin}~~~~~~")
            )
            parts.append(f"\n\n{margin}{OPENS}{opening}\n\n{margin}{before}")
            partner.html = f"{after}\n\n{margin}{CLOSES}{closing}\n\n{margin}"
    return "".join([*parts, prose[position:]])


def dedented(text: str) -> str:
    """Removes the indentation inside each tag, which Markdown would take for code."""
    lines: list[str] = []
    around: list[tuple[int, int]] = []  # each open tag's margin, and the shift outside it
    shift, is_first = 0, False
    for line in text.split("\n"):
        words = line.lstrip(" \t")
        depth = len(line[: len(line) - len(words)].expandtabs(4))
        if words.startswith(CLOSES) and around:
            margin, shift = around.pop()
            is_first = False
        else:
            if words and is_first:
                shift, is_first = max(0, depth - around[-1][0]), False
            margin = max(depth - shift, around[-1][0] if around else 0)
            if words.startswith(OPENS):
                around.append((margin, shift))
                is_first = True
        lines.append(
            " " * margin + words.lstrip(OPENS + CLOSES) if around or words.startswith(CLOSES) else line
        )
    return "\n".join(lines)


def _with_indented_blocks(prose: str) -> str:
    """MkDocs' `!!! note` and `=== "Tab"` hold whatever is indented under them."""
    lines: list[str] = []
    margins: list[int] = []
    for line in [*prose.split("\n"), CLOSES]:
        depth = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        while margins and line.strip() and depth <= margins[-1]:
            lines += ["", f"{' ' * margins.pop()}{CLOSES}</div>", ""]
        if found := _INDENTED.fullmatch(line):
            kind, title = (found[2] or "").lower(), found[3] or found[4] or ""
            is_fold = line.lstrip().startswith("?") and title and kind not in ("warning", "danger", "caution")
            opening = (labelled(found[5] or title) if found[5] or is_fold else note(kind, title))[0]
            lines += ["", f"{found[1]}{OPENS}{opening}", ""]
            margins.append(depth)
        else:
            lines.append(line)
    return "\n".join(lines[:-1])


def _as_fence(block: re.Match[str]) -> str:
    """Nuxt's `::card{title="Plans"}`, whose settings may also follow it in YAML."""
    settings = f"{block[3]}\n{block[4]}"
    values = dict(re.findall(r"\b(title|label|name|type)(?:=|: *)[\"']?([^\"'\n}]*)", settings))
    name = values["type"] if values.get("type") in NOTE_KINDS else block[2] or ""
    return f"{block[1]}:::{name} {values.get('title') or values.get('label') or values.get('name', '')}"


def _tags(prose: str) -> Iterator[_Tag]:
    position, braces_close = 0, True
    while found := _TAG.search(prose, position):
        position = found.end()
        if found["fence"]:
            yield from filter(None, [_fence_tag(found)])
            continue
        family = next(name for name in ("jsx", "hugo", "liquid") if found[name])
        name = found[family]
        if family != "jsx":
            rest = found[f"{family}_rest"]
        elif end := _end_of_tag(prose, position, braces_close):
            rest, position = prose[position : end - 1], end
        else:
            braces_close = braces_close and end is not None  # or each later tag would be read to the end too
            continue
        is_html = family == "jsx" and (name[0].islower() or (name.isupper() and name.lower() in html_tags))
        if is_html and not _SCRIPTED_ATTRIBUTE.search(rest):
            continue
        is_closing = bool(found[f"{family}_end"])
        if is_html or rest.rstrip().endswith("/"):
            family = "html" if is_html else "empty"
        yield _Tag(found.start(), position, family, Component.parse(name, rest), is_closing)


def _end_of_tag(prose: str, start: int, follows_braces: bool) -> int | None:
    """The position after the tag's `>`. It is 0 if this is no tag, and None if the page ends first."""
    depth = 0
    for piece in _INSIDE_A_TAG.finditer(prose, start):
        if piece[0] in "<>" and depth <= 0:
            return piece.end() if piece[0] == ">" else 0
        depth += follows_braces * ((piece[0] == "{") - (piece[0] == "}"))
    return None


def _fence_tag(found: re.Match[str]) -> _Tag | None:
    """`::: tip Title` and `/// tip | Title`, each closed by its bare marks."""
    start, family, rest = found.start("fence"), found["fence"][0], found["fence_rest"][:500]
    if not rest.strip():
        return _Tag(start, found.end("fence_rest"), family, Component(""), True)
    words = _FENCE_WORDS.fullmatch(rest)
    if not words or (family == "/" and not re.fullmatch(r" [\w-]+ *(?:\|.*)?", rest)):
        return None
    if family == ":" and ("." in words[1] or "options:" in found["options"]):  # mkdocstrings
        return _Tag(start, found.end(), "empty", Component("mkdocstrings"), False)
    component = Component(words[1].lower().replace("-", ""), values={"title": words[2]})
    if component.name == "html":
        component.values.clear()
    if family == ":":
        return _Tag(start, found.end("fence_rest"), family, component, False)
    component.values |= dict(re.findall(r"(type): *(\w+)", found["options"]))
    return _Tag(start, found.end(), family, component, False)


def _paired(tags: list[_Tag]) -> list[_Tag]:
    unclosed: dict[tuple[str, str], list[_Tag]] = {}
    for tag in tags:
        alike = unclosed.setdefault((tag.family, "" if tag.family in ":/" else tag.component.name), [])
        if not tag.is_closing:
            alike.append(tag)
        elif alike:
            tag.partner = alike.pop()
            tag.partner.partner = tag
    return tags


def _unpaired_html(tag: _Tag, markup: str, context: ReadingContext, is_label: bool) -> str:
    """Renders a tag with no partner. `is_label` says that it stands outside any sentence."""
    component = tag.component
    if tag.family == "html":  # attributes such as @click are no HTML to CommonMark, which would show the tag
        address = component.first("href")
        return f"<{markup[1:].split()[0]}{f' href={address!r}' * bool(address)}{'/' * markup.endswith('/>')}>"
    if tag.family == "jsx":  # never closed, so it is a placeholder such as <Name>, or a type
        return markup.replace("<", "&lt;")
    if tag.family in ":/" and component.name in NOTE_KINDS:
        return f"{component.first('title') or component.name.title()}:"
    text = component.as_text()
    if text is None and is_label and tag.family == "empty" and component.facts and not component.scripted:
        context.report(markup)  # its tool may show more than this
        return f"({escape(component.facts)})"
    if text is not None and component.has_unread_attributes:
        context.report(markup)
    return context.gap(markup) if text is None else text
