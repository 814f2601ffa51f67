"""HTML pages: the main content with its headings, tables and code."""

import re

import lxml.etree
import lxml.html
from django.utils.translation import gettext as _
from lxml.html import HtmlElement

from provenance.errors import Refused
from provenance.ingest.readers.boilerplate import main_content, strip_boilerplate
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, LeftOut, first_heading, stated_time
from provenance.ingest.readers.elements import TreeBuilder
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.publication import NOINDEX
from provenance.ingest.readers.streaming import move_streamed_parts
from provenance.ingest.readers.tree import Heading, Node
from provenance.ingest.readers.unresolved import close_gaps
from provenance.ingest.readers.visibility import Visibility
from provenance.ingest.readers.widgets import label_widgets

_TEMPLATE_TAG = re.compile(r"\{%-? *(?:extends|block|macro|import|include|set|if|for) ")
_PROSE = "//text()[contains(., '{%')][not(ancestor::pre | ancestor::code | ancestor::script)]"


def parse_html(text: str, *, comments: bool = False) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=not comments, remove_pis=True)
    page = lxml.etree.fromstring(text.replace("\x00", "").encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Refused(_("Its HTML is nested too deeply or holds too long a run of text."))
    return lxml.html.Element("html") if page is None else page


def read_html(text: str, context: ReadingContext) -> Document:
    page = parse_html(text, comments=True)
    move_streamed_parts(page)
    lxml.etree.strip_tags(page, lxml.etree.Comment)
    if context.project and any(map(_TEMPLATE_TAG.search, page.xpath(_PROSE))):
        raise LeftOut(_("It is a template, not a page."))
    meta = {
        (each.get("name") or each.get("property") or "").lower(): each.get("content", "")
        for each in page.iter("meta")
    }
    title = one_line(page.findtext("head/title") or "")
    for base in page.xpath("head/base/@href")[:1]:
        context = _based_at(base, context)
    label_widgets(page)
    nodes = TreeBuilder(context).inside(main_content(page, context))
    first = next((node for node in nodes if isinstance(node, Heading)), None)
    if first and one_line(first.text).replace("`", "") == title:
        first.level = 0  # DocBook gives a page's title and its sections one level
    dates = (meta.get(name) for name in ("article:modified_time", "og:updated_time", "dcterms.modified"))
    heading = first_heading(nodes).replace("`", "")
    return Document(
        text,
        nodes,
        "html",
        title=heading if heading and (not title or title.startswith(heading)) else title,
        author=one_line(meta.get("author", "")),
        updated_at=next(filter(None, map(stated_time, dates)), None),
        is_noindex=bool(NOINDEX.match(meta.get("robots", ""))),
    )


def _based_at(base: str, page: ReadingContext) -> ReadingContext:
    based = ReadingContext(page.address(base) or page.url, left_out=page.left_out)
    if read := page.read_sheet:
        # A local file's style sheets are found on disk, whatever its <base> says.
        based.read_sheet = read if page.project else lambda href: read(based.address(href))
    return based


def html_nodes(text: str, context: ReadingContext) -> list[Node]:
    """Reads HTML that has no site around it, such as what Markdown was converted to."""
    page = parse_html(f"<body>{text}")
    for aside in page.xpath(".//aside[not(@class)]"):  # as Notion exports a callout
        aside.set("class", "callout")
    label_widgets(page)
    strip_boilerplate(page, Visibility(page, context), context)
    nodes = TreeBuilder(context).inside(page)
    if context.gaps:
        close_gaps(nodes, context)
    return nodes
