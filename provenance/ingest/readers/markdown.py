"""Markdown as documentation sites write it: front matter, containers, admonitions and embedded HTML."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml
from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin

from provenance.ingest.readers.document import Document, Outline, inline_code, one_line, stated_time
from provenance.ingest.readers.html import add_html

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:[\w\"'#-]|\1))(.*?)^\1[ \t]*$", re.S | re.M)
_CONTAINER = re.compile(r":{3,}\s*(?:\{?[\w-]+\}?)?\s*\[?(?P<title>.*?)\]?(?:\{[^{}]*\})?\s*$")
_EXPLICIT_ID = re.compile(r"\{(?::? ?#|/\* ?#?)([^\s{}*]+)[^{}]*\}\s*$")
_ANCHOR = re.compile(r"<a\s[^>]*?\b(?:id|name)=[\"']([^\"']+)", re.I)
# Attributes such as @click are no HTML to CommonMark, which would show the whole tag as text.
_COMPONENT_TAG = re.compile(r"""<([A-Za-z][\w-]*)(?=[^<>]*\s[@#])(?:[^<>"]|"[^"]*")*?(/?)>""")
_PLACEHOLDER = re.compile(r"<([\w-]+)>")
# Alert labels, footnote marks, attribute lists, template tags and MDX comments
_SITE_MARKUP = re.compile(
    r"\[![A-Z]+\]|\[\^[\w-]+\]:?|\{:[^{}]*\}|\{[#.][\w-][^{}]*\}|\{%[^{}]*%\}|\{\{[<%][^{}]*\}\}|\{/\*[^{}]*\}"
    r"|\[\[toc\]\]|\[TOC\]"
)
_MDX_STATEMENT = re.compile(r"import\s[^\n]*(?:from\s+)?['\"][^\n]+['\"];?$|export (?:const|default) ", re.M)
# CommonMark leaves these unread next to Japanese punctuation, as in **「重要」**です.
_UNREAD_BOLD = re.compile(r"(?<![A-Za-z0-9)])\*\*(?=\S)([^*\n]+)\*\*")
# Only an underscore that ends a word can close emphasis, so max_size and __init need no parser.
_ANY_MARKUP = re.compile(
    r"[\\`*|{\t]|~~|<\S|&#?\w+;|_(?![^\W_]|_+[^\W_])|\][(:]|\[[!^\[T]|  \n"
    r"|^(?:[-+=#>:! _]|\d+[.)]|import |export )",
    re.M,
)


def _container_line(state: Any, line: int, end: int, silent: bool) -> bool:
    """Reads `::: tip Title` and `:::` as lines of their own, so what they enclose is ordinary Markdown."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith(":::", start):
        return False
    if not silent:
        opening = _CONTAINER.match(state.src[start : state.eMarks[line]][:500])
        token = state.push("inline", "", 0)
        token.content, token.children = opening["title"] if opening else "", []
        state.line = line + 1
    return True


_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).use(admon_plugin)
_PARSER.block.ruler.before(
    "fence", "container", _container_line, {"alt": ["paragraph", "blockquote", "list"]}
)


def read_markdown(text: str) -> Document:
    details, body = _front_matter(text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", ""))
    outline = Outline()
    if _ANY_MARKUP.search(body):
        _add_tokens(outline, iter(_PARSER.parse(body)))
    else:  # bare prose, as in most exported rows, reads the same without the parser and many times faster
        for paragraph in body.split("\n\n"):
            outline.paragraph(paragraph)
    dates = (details.get(name) for name in ("last_updated", "lastUpdated", "lastmod", "updated", "date"))
    return Document(
        text,
        outline.sections,
        "markdown",
        title=one_line(details.get("title", "")) or outline.title,
        author=one_line(details.get("author", "")),
        updated_at=next(filter(None, map(stated_time, filter(None, dates))), None),
    )


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    block = _FRONT_MATTER.match(text)
    if not block or (block[2].strip() and not re.search(r"^[\w\"'.-]+ *[:=]", block[2], re.M)):
        return {}, text
    source = block[2] if block[1] == "---" else re.sub(r"(?m)^(\w+) *= *", r"\1: ", block[2])
    try:
        values = yaml.load(source, yaml.BaseLoader)  # builds nothing but strings, lists and mappings
    except (yaml.YAMLError, RecursionError):
        values = None
    pairs = values.items() if isinstance(values, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, str)}, text[block.end() :]


def _add_tokens(outline: Outline, tokens: Iterator[Token]) -> None:
    slugs: Counter[str] = Counter()
    for token in tokens:
        if token.type == "heading_open":
            _add_heading(outline, int(token.tag[1]), next(tokens), slugs)
        elif token.type == "inline":
            if not _MDX_STATEMENT.match(token.content):
                outline.paragraph(*_lines(token))
        elif token.type == "list_item_open":
            outline.item(f"{token.info}. " if token.info else "- ")
        elif token.type == "list_item_close":
            outline.item("")
        elif token.type in ("fence", "code_block"):
            outline.code(token.content, re.split(r"[^\w+#-]", token.info.strip(), maxsplit=1)[0])
        elif token.type == "table_open":
            outline.table(_rows(tokens))
        elif token.type == "html_block":
            add_html(outline, _block_html(token.content))


def _block_html(source: str) -> str:
    """Markdown that follows a tag with no blank line between is still meant as Markdown."""
    source = re.sub(r"(?m)^[ \t]*:::.*$", "", _COMPONENT_TAG.sub(r"<\1\2>", source))
    if re.search(r"<(?:pre|script|style|!--)", source, re.I):
        return source
    return (
        _PARSER.render("\n".join(_set_apart(line) for line in source.split("\n")), {})
        if "```" in source
        else _PARSER.renderInline(source)
    )


def _set_apart(line: str) -> str:
    return f"\n{line}" if re.match(r"```\w", line) else line


def _add_heading(outline: Outline, level: int, inline: Token, slugs: Counter[str]) -> None:
    text = one_line(" ".join(_lines(inline)))
    if explicit := _EXPLICIT_ID.search(inline.content) or _ANCHOR.search(inline.content):
        fragment = explicit[1]
    else:
        slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
        fragment = f"{slug}-{slugs[slug]}" if slugs[slug] else slug
        slugs[slug] += 1
    outline.heading(level, text, fragment)


def _rows(tokens: Iterator[Token]) -> list[list[str]]:
    rows: list[list[str]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(" ".join(_lines(token)))
    return rows


def _lines(inline: Token) -> list[str]:
    lines = [""]
    struck = False
    for token in inline.children or ():
        if token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif struck:  # without its line, struck-out text would read as a statement
            continue
        elif token.type == "text":
            lines[-1] += _UNREAD_BOLD.sub(r"\1", _SITE_MARKUP.sub("", _COMPONENT_TAG.sub("", token.content)))
        elif token.type == "code_inline":
            lines[-1] += inline_code(token.content)
        elif token.type == "softbreak":
            lines[-1] += "\n"
        elif token.type == "hardbreak" or (
            token.type == "html_inline" and token.content[:3].lower() == "<br"
        ):
            lines.append("")
        elif token.type == "html_inline" and _is_placeholder(token.content, inline.content):
            lines[-1] += inline_code(token.content)
    return lines


def _is_placeholder(tag: str, context: str) -> bool:
    """`<your-key>` parses as HTML, but the sentence needs it."""
    name = _PLACEHOLDER.fullmatch(tag)
    return name is not None and name[1].lower() not in html_tags and f"</{name[1]}>" not in context
