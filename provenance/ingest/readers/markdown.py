"""Markdown as documentation sites write it: front matter, containers, admonitions and embedded HTML."""

import re
from collections import Counter
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin

from provenance.ingest.readers.document import Document, first_heading, stated_time
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.inline import one_line, paragraph
from provenance.ingest.readers.surroundings import Surroundings

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:[\w\"'#-]|\1))(.*?)^\1[ \t]*$", re.S | re.M)
_CONTAINER = re.compile(r":{3,}\s*(?:\{?[\w-]+\}?)?\s*\[?(?P<title>.*?)\]?(?:\{[^{}]*\})?\s*$")
_EXPLICIT_ID = re.compile(r"\{(?::? ?#|/\* ?#?)([^\s{}*]+)[^{}]*\}\s*$")
_ANCHOR = re.compile(r"<a\s[^>]*?\b(?:id|name)=[\"']([^\"']+)", re.I)
# Attributes such as @click are no HTML to CommonMark, which would show the whole tag as text.
_COMPONENT_TAG = re.compile(r"""<([A-Za-z][\w-]*)(?=[^<>]*\s[@#])(?:[^<>"]|"[^"]*")*?(/?)>""")
_NEEDS_NO_END = ("br", "hr", "wbr", "p", "li", "ul", "ol", "td", "tr")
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


def read_markdown(text: str, surroundings: Surroundings) -> Document:
    details, body = _front_matter(text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", ""))
    if _ANY_MARKUP.search(body):
        nodes = html_nodes(_html(body), surroundings)
    else:  # bare prose, as in most exported rows, reads the same without the parser and many times faster
        nodes = [node for block in body.split("\n\n") for node in paragraph(block)]
    dates = (details.get(name) for name in ("last_updated", "lastUpdated", "lastmod", "updated", "date"))
    return Document(
        text,
        nodes,
        "markdown",
        title=one_line(details.get("title", "")) or first_heading(nodes),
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


def _html(body: str) -> str:
    tokens = _PARSER.parse(body)
    slugs: Counter[str] = Counter()
    for place, token in enumerate(tokens):
        if token.type == "inline":
            _clean(token)
            if place and tokens[place - 1].type == "heading_open":
                tokens[place - 1].attrSet("id", _fragment(token, slugs))
        elif token.type == "html_block":
            token.content = _block_html(token.content)
    return _PARSER.renderer.render(tokens, _PARSER.options, {})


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


def _fragment(heading: Token, slugs: Counter[str]) -> str:
    if explicit := _EXPLICIT_ID.search(heading.content) or _ANCHOR.search(heading.content):
        return explicit[1]
    text = "".join(each.content for each in heading.children or () if each.type in ("text", "code_inline"))
    slug = re.sub(r"[^\w\- ]", "", one_line(text).lower()).replace(" ", "-")
    slugs[slug] += 1
    return f"{slug}-{slugs[slug] - 1}" if slugs[slug] > 1 else slug


def _clean(inline: Token) -> None:
    if _MDX_STATEMENT.match(inline.content):
        inline.children = []
    for token in inline.children or ():
        if token.type == "text":
            token.content = _UNREAD_BOLD.sub(
                r"\1", _SITE_MARKUP.sub("", _COMPONENT_TAG.sub("", token.content))
            )
        elif token.type == "html_inline" and _is_placeholder(token.content, inline.content):
            token.content = f"<code>{escape(token.content)}</code>"


def _is_placeholder(tag: str, context: str) -> bool:
    """`<your-key>` parses as HTML, but the sentence needs it."""
    name = _PLACEHOLDER.fullmatch(tag)
    return name is not None and name[1].lower() not in _NEEDS_NO_END and f"</{name[1]}>" not in context
