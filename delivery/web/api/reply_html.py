"""A reply's Markdown as HTML that is safe to insert. Each citation becomes `<cite>ID</cite>`."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from receipts.checks.citations import find_markers
from receipts.values import Evidence

# Private-use characters carry each citation through the Markdown parser.
_PLACEHOLDER = re.compile("\ue000([0-9]{1,5})\ue001")
_BARE_URL = re.compile(r"(https?://[!#-&*-;=?-Z_a-z~]*[\w/=#])", re.ASCII)
_ENDS_A_BLOCK = re.compile(r"(?:\||^[ \t]*(?:```+|~~~+))\s*\Z", re.MULTILINE)
_TAGS = "a blockquote br cite code em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul"


def _text_with_links(renderer: Any, tokens: Sequence[Token], index: int, *context: Any) -> str:
    pieces = [escape(piece) for piece in _BARE_URL.split(tokens[index].content)]
    if not (index and tokens[index - 1].type == "link_open"):
        pieces[1::2] = [f'<a href="{url}">{url}</a>' for url in pieces[1::2]]
    return "".join(pieces)


# No images: loading one would tell its host who is reading.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
# What a person typed keeps its asterisks, underscores and backslashes. Only deliberate markup counts.
_AS_TYPED = MarkdownIt("zero", {"breaks": True}).enable(["newline", "fence", "backticks", "table", "link"])
for _parser in (_MARKDOWN, _AS_TYPED):
    _parser.add_render_rule("text", _text_with_links)
_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"a": {"href"}, "ol": {"start"}},
    attribute_filter=lambda tag, name, value: (
        value if name != "href" or value.lower().startswith(("http://", "https://", "mailto:")) else None
    ),
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def as_html(text: str, evidence: Sequence[Evidence], *, as_typed: bool = False) -> str:
    text = text.replace("\ue000", "\ufffd")
    known = {item.id for item in evidence}
    markers = [marker for marker in find_markers(text, evidence) if known.issuperset(marker.ids)]
    for number, marker in reversed(list(enumerate(markers))):
        before = text[: marker.start]
        if _ENDS_A_BLOCK.search(before[-200:]):  # or it would be read as part of the table or the code
            before = f"{before.rstrip()}\n\n"
        text = f"{before}\ue000{number}\ue001{text[marker.end :]}"

    def cite(found: re.Match[str]) -> str:
        ids = markers[int(found[1])].ids if int(found[1]) < len(markers) else ()
        return " ".join(f"<cite>{escape(each)}</cite>" for each in ids)

    rendered = (_AS_TYPED if as_typed else _MARKDOWN).render(text)
    return _CLEANER.clean(_PLACEHOLDER.sub(cite, rendered)).strip()
