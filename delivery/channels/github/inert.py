"""Markdown that notifies nobody, links back from no other issue, and gives no bot a command."""

import re
from html import unescape

from markdown_it import MarkdownIt

from delivery.channels.public_text import ZERO_WIDTH_SPACE

GITHUB = "https://github.com"
_MARKDOWN = MarkdownIt("commonmark").enable("table")
_LINK = r"(?<![\w/.@#-])https?://[\w-]+(?:\.[\w-]+)+[\w/.?=&%#@:+~-]*"
_CODE = r"```.*?```|`[^`\n]+`"
_LIVE = re.compile(r"(?<![a-z0-9])(?:@(?=[a-z0-9])|GH-(?=[0-9]))|#(?=[0-9]+(?![a-z0-9]))", re.IGNORECASE)
_SPELLED_OUT = re.compile(r"&(?=#|commat;|num;)")  # entities, which GitHub decodes before it looks
_ISSUE_LINK = re.compile(
    r"(?<=://)(?:www\.)?(?=github\.com/[\w.-]+/[\w.-]+/(?:issues|pull|discussions)/\d)", re.I
)
# Bots read the raw text, so they see a line such as `/close` even inside a code block.
_COMMAND = re.compile(r"^([ \t]*)(?=/[a-z][\w-]*(?:\s|$))", re.MULTILINE | re.IGNORECASE)


def inert_markdown(text: str, *, site: str = GITHUB) -> str:
    """Code stays as it is, so that it can be copied, unless GitHub would not take it for code."""
    if site != GITHUB:
        text = _issue_links_as_code(text, site.partition("://")[2])
    result = _outside(f"{_CODE}|{_LINK}", text)
    if _has_live_text(result):
        result = _outside(_LINK, text)
    return _COMMAND.sub(rf"\1{ZERO_WIDTH_SPACE}", _ISSUE_LINK.sub("redirect.", result))


def _issue_links_as_code(text: str, host: str) -> str:
    """An enterprise's own host has nothing like redirect.github.com, but code links back from nowhere."""
    link = rf"https?://{re.escape(host)}/[\w.-]+/[\w.-]+/(?:issues|pull|discussions)/\d+(?:[\w/?=&%#-]*\w)?"
    return re.sub(
        rf"({_CODE})|(?<=\])(\()(?={link})|({link})",
        lambda found: found[1] or (" (" if found[2] else f"`{found[3]}`"),
        text,
        flags=re.DOTALL | re.IGNORECASE | re.ASCII,
    )


def _outside(kept: str, text: str) -> str:
    parts = re.split(f"({kept})", text, flags=re.DOTALL | re.ASCII)
    parts[::2] = [
        _LIVE.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", _SPELLED_OUT.sub("&amp;", part)) for part in parts[::2]
    ]
    return "".join(parts)


def _has_live_text(markdown: str) -> bool:
    tokens = [token for block in _MARKDOWN.parse(markdown) for token in block.children or [block]]
    shown = [token.content for token in tokens if token.type == "text"]
    shown += [unescape(token.content) for token in tokens if token.type == "html_block"]
    return any(_LIVE.search(re.sub(_LINK, "", text, flags=re.ASCII)) for text in shown)
