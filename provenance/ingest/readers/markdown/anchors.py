"""The id that each documentation tool gives a heading."""

import re
import unicodedata
from collections import Counter

from markdown_it.token import Token

from provenance.ingest.readers.inline import one_line

_EXPLICIT = re.compile(
    r"\{(?::? *#|/\* ?#?)([^\s{}*]+)[^{}]*\}\s*$|<a\s[^>]*?\b(?:id|name)=[\"']([^\"']+)", re.I
)


def anchor_of(heading: Token, tool: str, taken: Counter[str]) -> str:
    if explicit := _EXPLICIT.search(heading.content):
        return explicit[1] or explicit[2]
    words = (each.content for each in heading.children or () if each.type in ("text", "code_inline"))
    slug = _slug(one_line("".join(words)).lower(), tool)
    taken[slug] += 1
    repeats = taken[slug] - bool(slug)
    return f"{slug}{'_' if tool == 'mkdocs' else '-'}{repeats}" if repeats else slug


def _slug(text: str, tool: str) -> str:
    if tool == "mkdocs":
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", letters).strip())
    if tool == "vitepress":
        letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        return re.sub(r"^(?=\d)", "_", re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", letters).strip("-"))
    if tool == "sphinx":
        return re.sub(r"[^a-z0-9]+", "-", text).lstrip("-0123456789").rstrip("-")
    return re.sub(r"[^\w\- ]", "", text).replace(" ", "-")
