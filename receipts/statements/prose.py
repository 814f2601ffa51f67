"""Light Markdown down to the text that a reader sees."""

import re
import unicodedata

from provenance.text.sentences import INLINE_CODE

PRONOUN = re.compile(
    r"\b(?:it(?! (?:possible|ok|safe|true|necessary)\b)|its|that|this|those|these|they|them)\b"
    r"|それ|その|これ|この",
    re.IGNORECASE,
)

_LINE_START = re.compile(r"^ *(?:> *|#{1,6} +|[-*+] +|[•・] *|\d{1,2}[.)](?: +|$))+", re.M)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?(?:\s+\"[^\"]*\")?\)")
_EMPHASIS = re.compile(r"\*\*+|~~|(?<![\w*])[*_]+(?=\w)([^*_\n]+)(?<=\S)[*_]+(?![A-Za-z0-9*])")
_FOOTNOTE = re.compile(r"(?<![A-Za-z0-9_`\]])\[(?:注 ?)?\d{1,3}\]")
_LINK_TITLE = re.compile(r'(\]\(\S*)\s+"([^"]*)"\)')
_LOOSE_SPACE = re.compile(r"(?<=[\u3000-\u9fff|]) | (?=[\u3000-\u9fff|])")
_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "〜": "~"})


def plain(text: str) -> str:
    """Keeps letter case, which marks names. Backticks go, but what they held is not touched."""
    text = _LINE_START.sub("", unicodedata.normalize("NFKC", text).translate(_PUNCTUATION))
    text = _LINK.sub(r"\1", text)
    text = _EMPHASIS.sub(lambda match: match[1] or "", text)
    text = _FOOTNOTE.sub("", text)
    return " ".join(text.replace("`", "").split())


def comparable(text: str) -> str:
    """The plain text of a sentence, without its full stop or the spaces that Japanese may or may not have."""
    # Struck-out text says something else, and a link's title is text that a reader may be shown.
    text = _LINK_TITLE.sub(r"\1) \2", text.replace("~~", "\0"))
    return _LOOSE_SPACE.sub("", plain(text)).rstrip(".。")


def inline_code(text: str) -> list[str]:
    return [plain(code[0]) for code in INLINE_CODE.finditer(text)]


def is_fenced(text: str) -> bool:
    return text.lstrip().startswith(("```", "~~~"))
