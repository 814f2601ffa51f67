"""The text inside a node: spacing, code and links."""

import re

from provenance.ingest.readers.tree import Node, Paragraph

_WIDE = r"\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# Japanese has no spaces, so a line that was wrapped between two of its characters joins without one.
_WRAPPED_JAPANESE = re.compile(rf"(?<=[{_WIDE}])[ \t]*\n[ \t\n]*(?=[{_WIDE}])")
_SPACE = re.compile(r"[^\S\u3000]{2,}|[^\S \u3000]")
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")


def one_line(text: str) -> str:
    if text.isascii():  # the same result, several times as fast
        return " ".join(INVISIBLE.sub("", text).split())
    text = _WRAPPED_JAPANESE.sub("", text.replace("\r\n", "\n"))
    return _SPACE.sub(" ", INVISIBLE.sub("", text)).strip()


def without_invisibles(source: str) -> str:
    """Removes invisible characters and no-break spaces, which would hide the markup beside them."""
    return INVISIBLE.sub("", source).replace("\xa0", " ").replace("\ufdd0", "")


def paragraph(*lines: str) -> list[Node]:
    """One paragraph, or none if the lines are blank."""
    text = "\n".join(filter(None, map(one_line, lines)))
    return [Paragraph(text)] if text else []


def inline_code(text: str) -> str:
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if len(ticks) > 1 else ""
    return f"{ticks}{padding}{text.strip()}{padding}{ticks}" if text.strip() else text


def link(text: str, address: str) -> str:
    words = one_line(text)
    if not words or not address:
        return text
    address = address.replace(" ", "%20").replace("(", "%28").replace(")", "%29").replace("|", "%7C")
    before, after = (" " if edge.isspace() else "" for edge in (text[0], text[-1]))
    if address.rstrip("/") in (words.rstrip("/"), f"mailto:{words}"):
        return text
    return f"{before}[{words.replace('[', '(').replace(']', ')')}]({address}){after}"


def fence_for(code: str) -> str:
    return "`" * max(3, _longest_backticks(code) + 1)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
