"""From Markdown, in any documentation tool's dialect, to HTML."""

import re
from collections import Counter
from html import escape
from pathlib import Path
from textwrap import indent

from django.utils.translation import gettext as _
from lxml.html import tostring
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.directives import Directive, expand_directive, role_html
from provenance.ingest.readers.front_matter import split_front_matter
from provenance.ingest.readers.html import parse_html
from provenance.ingest.readers.markdown.anchors import anchor_of
from provenance.ingest.readers.markdown.components import CODE_GROUP
from provenance.ingest.readers.markdown.enclosures import dedented, with_enclosures
from provenance.ingest.readers.markdown.includes import with_includes
from provenance.ingest.readers.markdown.masking import outside_code
from provenance.ingest.readers.markdown.variables import with_known_values, with_values, without_script
from provenance.ingest.readers.snippets import code_html, labelled

_MAX_NESTING = 140  # a list takes two levels
_PARSER = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
_PARSER.use(deflist_plugin).use(myst_role_plugin)
_COLON_DIRECTIVE = re.compile(r"^( *)(:{3,}+) ?(\{[\w:-]+\}.*?)(?:^\1\2 *$|\Z)", re.M | re.S)
_AS_FENCE = r"\1~~~~~~~~~\3\n\1~~~~~~~~~"
_UNSEEN_LINE = re.compile(r"^(?:\([^\s()]+\)=|\*\[[^\]\n]+\]:.*) *$", re.M)  # a MyST target, an abbreviation
_ATTRIBUTES = r"\{(?::[^{}]*| *[#.][\w-][^{}]*| *[\w-]+=[^{}]*|/\*[^{}]*)\}"
# Attributes, footnote marks, tables of contents and icons
_SITE_MARKUP = re.compile(
    _ATTRIBUTES
    + r"|\[\^[\w-]+\]:?|\[\[toc\]\]|\[TOC\]|:(?:material|octicons|fontawesome|simple|lucide)-[\w-]+:"
)
_YES_OR_NO = re.compile(r":(?:(?:material-|octicons-|white_|heavy_)(check)[\w-]*|material-close|x):")
_CROSS_REFERENCE = re.compile(r"(?<![\w\]])\[([^\[\]\n]{1,200})\]\[([A-Za-z_][\w.-]*)?\]")
_ALERT = re.compile(r"\[!(\w+)\][+-]?")
# CommonMark leaves these unread next to Japanese punctuation, as in **「重要」**です.
_UNREAD_BOLD = re.compile(r"(?<![A-Za-z0-9)])\*\*(?=\S)([^*\n]+)\*\*")
_OPENING_TAG = re.compile(r"<([\w-]+)>")
_NEEDS_NO_END = ("br", "hr", "wbr", "p", "li", "ul", "ol", "td", "tr")
_MAX_DEPTH = 20


class Renderer:
    def __init__(self, context: ReadingContext) -> None:
        self.context = context
        self.anchors: Counter[str] = Counter()
        self.references: dict[str, dict] = {}

    def html(self, text: str, chain: tuple[Path, ...] = (), depth: int = 0) -> str:
        if depth > _MAX_DEPTH:
            raise RecursionError
        text = self._as_commonmark(text, chain)
        tokens = _PARSER.parse(text, {"references": self.references})
        if any(token.level + token.nesting >= _MAX_NESTING for token in tokens):  # the parser skips the rest
            raise Refused(_("Its lists or quotations are nested %d deep or more.") % (_MAX_NESTING // 2))
        closed = set(re.findall(r"</([\w-]+)>", text))
        in_group = False
        for place, token in enumerate(tokens):
            if token.type == "inline":
                self._clean(token, closed)
                if tokens[place - 1].type == "heading_open":
                    tokens[place - 1].attrSet("id", anchor_of(token, self.context, self.anchors))
                elif place > 1 and tokens[place - 2].type == "blockquote_open":
                    _mark_alert(tokens[place - 2], token)
            elif token.type == "html_block":
                in_group = CODE_GROUP in token.content or (in_group and "code-group-->" not in token.content)
                token.content = self._block_html(token.content, closed)
            elif token.type == "fence":
                token.type, token.content = "html_block", self._fence(token, in_group, chain, depth)
        return _PARSER.renderer.render(tokens, _PARSER.options, {})

    def _as_commonmark(self, text: str, chain: tuple[Path, ...]) -> str:
        context = self.context

        def rewrite(prose: str) -> str:
            prose = _UNSEEN_LINE.sub("", without_script(prose, context, chain))
            if context.tool == "sphinx":
                prose = re.sub(r"(?m)^%.*\n?", "", prose)
            if context.tool == "mkdocs":
                prose = _without_cross_references(prose)
            return with_values(with_enclosures(prose, context), context)

        text = with_known_values(with_includes(text, context, chain), context)
        text = outside_code(text, lambda prose: _COLON_DIRECTIVE.sub(_AS_FENCE, prose))
        return dedented(outside_code(text, rewrite, drop_raw_tags=True))

    def _fence(self, fence: Token, in_group: bool, chain: tuple[Path, ...], depth: int) -> str:
        if directive := re.fullmatch(r"\{([\w:-]+)\}(.*)", fence.info.strip()):
            return self._directive(Directive.parse(directive[1], directive[2], fence.content), chain, depth)
        language, rest = re.split(r"(?![\w+#-])", fence.info.strip(), maxsplit=1)
        if language == "mdx-code-block":
            return self.html(fence.content, chain, depth + 1)
        code = code_html(fence.content, language)
        named = re.search(r"(?:^|\s)\[([^\[\]]+)\]|(?:title|tab|filename)=\"([^\"]+)\"", rest)
        label = named[1] or named[2] if named else ""
        if in_group:
            return code.join(labelled(label or re.sub(r"\S+=\S+|\{.*\}", "", rest).strip() or language))
        return f"<p>{escape(label)}:</p>{code}" if label and fence.content.strip() else code

    def _directive(self, directive: Directive, chain: tuple[Path, ...], depth: int) -> str:
        if directive.name in ("eval-rst", "csv-table"):
            from provenance.ingest.readers.restructured import restructured_html  # slow to import

            options = "".join(f"   :{name}: {value}\n" for name, value in directive.options.items())
            table = f".. csv-table:: {directive.argument}\n{options}\n{indent(directive.body, '   ')}"
            return restructured_html(directive.body if directive.name == "eval-rst" else table, self.context)
        if directive.name == "list-table":
            return _list_as_table(self.html(directive.body, chain, depth + 1), directive)
        expansion = expand_directive(directive, self.context, chain)
        return self.html(split_front_matter(expansion.text)[1], expansion.chain, depth + 1).join(
            expansion.wrapping
        )

    def _block_html(self, source: str, closed: set[str]) -> str:
        """Markdown that follows a tag with no blank line between is still meant as Markdown."""
        if re.search(r"<(?:pre|script|style|!--)", source, re.I):
            return source
        tokens = _PARSER.parseInline(source, {"references": self.references})
        if "```" in source:
            return _PARSER.render(re.sub(r"(?m)^(?=```\w)", "\n", source))
        self._clean(tokens[0], closed)
        return _PARSER.renderer.render(tokens, _PARSER.options, {})

    def _clean(self, inline: Token, closed: set[str]) -> None:
        for token in inline.children or ():
            if token.type == "text":
                text = _YES_OR_NO.sub(lambda mark: "✓" if mark[1] else "✗", token.content)
                token.content = _UNREAD_BOLD.sub(r"\1", _SITE_MARKUP.sub("", text))
            elif token.type == "myst_role":
                token.type = "html_inline"
                token.content = role_html(token.meta["name"], token.content, self.context)
            elif token.type == "html_inline" and _is_placeholder(token.content, closed):
                token.content = f"<code>{escape(token.content)}</code>"


def _without_cross_references(prose: str) -> str:
    """Keeps the words of each `[words][name]` that only a plugin of MkDocs could resolve."""
    defined = {name.lower() for name in re.findall(r"(?m)^ *\[([^\]\n]+)\]:", prose)}
    return _CROSS_REFERENCE.sub(
        lambda found: found[0] if (found[2] or found[1]).lower() in defined else found[1], prose
    )


def _is_placeholder(tag: str, closed: set[str]) -> bool:
    """`<your-key>` parses as HTML, but the sentence needs it."""
    name = _OPENING_TAG.fullmatch(tag)
    return name is not None and name[1] not in closed and name[1].lower() not in _NEEDS_NO_END


def _mark_alert(quote: Token, inline: Token) -> None:
    if inline.children and (alert := _ALERT.match(inline.children[0].content)):
        inline.children[0].content = inline.children[0].content[alert.end() :]
        quote.attrSet("class", f"admonition {alert[1].lower()}")


def _list_as_table(html: str, directive: Directive) -> str:
    page = parse_html(html)
    has_header = directive.options.get("header-rows", "0") != "0"
    for table in page.xpath("body/ul"):
        table.tag = "table"
        for number, row in enumerate(table):
            row.tag = "tr"
            row[:] = row.xpath("ul/li")
            for cell in row:
                cell.tag = "th" if has_header and not number else "td"
    return f"<p>{escape(directive.argument)}</p>" + "".join(
        tostring(each, encoding="unicode") for each in page.xpath("body/*")
    )
