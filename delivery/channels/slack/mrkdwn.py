"""Between Markdown, Slack's markup and plain text. Only `link` ever writes a live `<…>`."""

import re
import unicodedata
from urllib.parse import quote
from xml.sax.saxutils import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_CONTROL = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_EMOJI_NAME = re.compile(r":[a-z0-9_+-]+:")
_EMPHASIS = {"strong": "*", "heading": "*", "em": "_"}


def link(url: str, escaped_label: str) -> str:
    if not url.startswith(("http://", "https://")):  # `<!channel>` and `<@U01>` have the form of links
        return escaped_label
    target = escape(quote(url, safe="%/:?#[]@!$&'()*+,;="))
    return f"<{target}|{escaped_label}>" if escaped_label else f"<{target}>"


def from_markdown(text: str) -> str:
    return _rendered(SyntaxTreeNode(_MARKDOWN.parse(text)))


def to_plain(text: str) -> str:
    """What the writer typed, before Slack wrapped links and escaped it."""
    return unescape(_CONTROL.sub(_typed, text))


def mentions(text: str) -> frozenset[str]:
    return frozenset(_MENTION.findall(text))


def without_mention(text: str, user: str) -> str:
    return _MENTION.sub(lambda match: "" if match[1] == user else match[0], text)


def comparable(plain: str) -> str:
    """Without what Slack may change in a stored message: spacing, and emoji, which become names."""
    kept = (c for c in plain if not c.isspace() and unicodedata.category(c) not in ("So", "Sk", "Cf", "Me"))
    return _EMOJI_NAME.sub("", "".join(kept).replace("\ufe0f", ""))


def _typed(match: re.Match[str]) -> str:
    target, label = match.groups()
    if target.startswith(("@", "#", "!")):
        return target[0].replace("!", "@") + (label or target[1:]).lstrip("@")
    return label if label and target.endswith(label) else f"{label} ({target})" if label else target


def _rendered(node: SyntaxTreeNode) -> str:
    parts = [_rendered(child) for child in node.children]
    match node.type:
        case "text":
            return escape(node.content)
        case "code_inline":
            return f"`{escape(node.content)}`"
        case "fence" | "code_block":
            return f"```\n{escape(node.content)}```"
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" | "image":
            return link(str(node.attrs.get("href") or node.attrs.get("src", "")), "".join(parts))
        case "bullet_list":
            return "\n".join(f"• {part}" for part in parts)
        case "ordered_list":
            return "\n".join(f"{n}. {part}" for n, part in enumerate(parts, int(node.attrs.get("start", 1))))
        case "list_item":
            return "\n".join(parts)
        case "blockquote":
            return "\n".join(f"&gt; {line}" for line in "\n".join(parts).splitlines())
        case "root":
            return "\n\n".join(parts)
    mark = _EMPHASIS.get(node.type, "")
    return f"{mark}{''.join(parts)}{mark}"
