"""The HTML that any documentation tool's markup becomes, and the parts of files that it includes."""

import re
from html import escape
from textwrap import dedent

from provenance.ingest.readers.inline import fence_for
from provenance.ingest.readers.widgets import LABEL

NOTE_KINDS = frozenset(
    """
    note tip info warning caution danger important hint attention error check success failure bug
    question example abstract seealso
    """.split()  # noqa: SIM905
)
NOTE_BOXES = frozenset({"admonition", "callout", "alert", "notice", "aside", "banner", "pageinfo"})

Wrapping = tuple[str, str]
PLAIN: Wrapping = ("<div>", "</div>")


def note(kind: str, title: str = "") -> Wrapping:
    """The HTML around a note. Its label is its title, with the kind in front if that is a warning."""
    name = {"seealso": "See also"}.get(kind, kind.title()) if kind in NOTE_KINDS else "Note"
    is_grave = kind in ("warning", "caution", "danger") and title.lower() != kind and title.isascii()
    label = f"{name}: {title}" if title and is_grave else title or name
    return f'<div class="admonition"><p class="title">{escape(label, quote=False)}</p>', "</div>"


def labelled(label: str, anchor: str = "") -> Wrapping:
    place = f' id="{escape(anchor)}"' if anchor else ""
    return (f'<div {LABEL}="{escape(label)}"{place}>', "</div>") if label else PLAIN


def code_html(text: str, language: str = "") -> str:
    return f'<pre><code class="language-{escape(language)}">{escape(text)}</code></pre>'


def fenced(text: str, language: str = "") -> str:
    fence = fence_for(text)
    return f"{fence}{language}\n{dedent(text).strip(chr(10))}\n{fence}" if text.strip() else ""


def numbered_lines(text: str, ranges: str) -> str:
    """`1,4:9,12-`, counted from 1."""
    lines, chosen = text.split("\n"), []
    for each in ranges.split(",")[:100]:
        if bounds := re.fullmatch(r"\s*(\d{0,7})\s*(?:(:|-|\.\.)\s*(\d{0,7}))?\s*", each):
            first = max(int(bounds[1] or 1), 1)
            chosen += lines[first - 1 : int(bounds[3] or len(lines)) if bounds[2] else first]
    return "\n".join(chosen)


def between_marks(text: str, opening: str, closing: str) -> str | None:
    """The lines between the one that matches `opening` and the next that matches `closing`."""
    if not (start := re.search(f"(?:{opening}).*\n?", text)):
        return None
    end = re.compile(f"^.*(?:{closing})", re.M).search(text, start.end())
    return text[start.end() : end.start() if end else None]
