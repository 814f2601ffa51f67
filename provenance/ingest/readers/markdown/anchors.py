"""The id that each documentation tool gives a heading."""

import re
import unicodedata
from collections import Counter

from markdown_it.token import Token

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.inline import one_line

_EXPLICIT = re.compile(
    r"\{(?::? *#|/\* ?#?)([^\s{}*]+)[^{}]*\}\s*$|<a\s[^>]*?\b(?:id|name)=[\"']([^\"']+)", re.I
)


def anchor_of(heading: Token, context: ReadingContext, taken: Counter[str]) -> str:
    if explicit := _EXPLICIT.search(heading.content):
        return explicit[1] or explicit[2]
    words = (each.content for each in heading.children or () if each.type in ("text", "code_inline"))
    tool, text = context.tool, one_line("".join(words))
    style = context.project.anchors if context.project else ""
    slug = _slug(text if style == "cased" else text.lower(), style)
    taken[slug] += 1
    repeats = taken[slug] - bool(slug)
    if repeats and tool == "mintlify":
        return f"{slug}-{repeats + 1}"
    return f"{slug}{'_' if tool == 'mkdocs' else '-'}{repeats}" if repeats else slug


def _slug(text: str, style: str) -> str:
    if style == "mkdocs":
        return _slug(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode(), "unicode")
    if style == "unicode":
        return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", text).strip())
    if style == "mintlify":
        return re.sub(r'[?,;:"\[\]{}]', "", re.sub(r"[\s.!~*'()-]+", "-", text).strip("-"))
    if style == "vitepress":
        letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        return re.sub(r"^(?=\d)", "_", re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", letters).strip("-"))
    if style == "sphinx":
        return re.sub(r"[^a-z0-9]+", "-", text).lstrip("-0123456789").rstrip("-")
    return re.sub(r"[^\w\- ]", "", text).replace(" ", "-")
