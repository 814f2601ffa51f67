"""Leaving quoted history and the signature out of a mail's text.

The patterns are mail-parser-reply's. Its own cutting would drop replies below a quotation, and everything
after a line that starts with "Thanks,". Too much text does less harm than a lost question.
"""

import re

from mailparser_reply import EmailMessage

from provenance.text.characters import fold
from provenance.text.sentences import is_question, sentences

_PATTERNS = EmailMessage("", languages=["en", "ja", "de", "fr", "es", "it"], keep_hyphen_lists=True)
# The library lacks Outlook's Japanese header, and a language-neutral dated line above a quotation.
_JAPANESE_HEADER = (
    r"^-+ ?元のメッセージ ?-+$|(?:^\*?(?:差出人|送信者|送信日時|日付|宛先|件名)\*? ?[:：].*\n){2,}"
)
_HEADER = re.compile(f"{_PATTERNS.HEADER_REGEX.pattern}|{_JAPANESE_HEADER}", _PATTERNS.HEADER_REGEX.flags)
_ATTRIBUTION = re.compile(r"(?=.*\d:\d\d)(?=.*(?:\d{4}|@)).*[:：]")
_RULE = re.compile(r"--|[-_=*~+#/─-╿■-◇★☆＝＊－ー・]{8,}")
_CONTACT = re.compile(r"\w@\w|\d{2,4}[-. )]\d{2,4}[-. ]\d{4}|〒")
LONGEST_LINE, MOST_LINES = 200, 1_000  # the patterns see no more, because they are slow on long text
SIGNATURE_LINES, LONGEST_SIGNATURE = 15, 3_000
LONGEST_CLOSING = 4  # words, as in "Sent from my iPhone"


def without_history(text: str, *, is_reply: bool) -> str:
    """In a first mail, ">" may be a shell's prompt and "From:" a form's field, so they stay."""
    lines = text.split("\n")[:MOST_LINES]
    clipped = "\n".join(line.strip()[:LONGEST_LINE] for line in lines) + "\n"
    for found in _HEADER.finditer(clipped):
        start = clipped.count("\n", 0, found.end() - len(found[0].lstrip()))
        end = start + found[0].strip().count("\n") + 1
        if _is_quoted(lines[start]) or _is_quoted(next(filter(str.strip, lines[end:]), "")):
            lines[start:end], is_reply = [">"] * (end - start), True
        elif is_reply:  # the earlier mail follows unmarked
            del lines[start:]
            break
    if not is_reply:
        return text.strip()
    kept: list[str] = []
    for line in lines:
        if not _is_quoted(line):
            kept.append(line.rstrip())
        elif (above := _last_written(kept)) is not None and _ATTRIBUTION.fullmatch(
            kept[above][:LONGEST_LINE]
        ):
            del kept[above:]
    while kept and (not kept[-1] or _RULE.fullmatch(kept[-1])):
        kept.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def without_signature(text: str, name: str = "") -> str:
    """A last line that holds only the sender's `name`, or a part of it, is a signature too."""
    lines = text.split("\n")
    if len(lines) > 1 and set(re.findall(r"\w+", fold(lines[-1])) or "?") <= set(
        re.findall(r"\w+", fold(name))
    ):
        lines.pop()
    for start in range(1, min(len(lines), MOST_LINES)):
        if _starts_the_signature(lines[start].strip(), lines[start + 1 :]):
            return "\n".join(lines[:start]).strip()
    return "\n".join(lines).strip()


def _last_written(lines: list[str]) -> int | None:
    return next((place for place in reversed(range(len(lines))) if lines[place]), None)


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith((">", "＞"))


def _starts_the_signature(line: str, rest: list[str]) -> bool:
    if (line != "--" and len(rest) > SIGNATURE_LINES) or sum(map(len, rest)) > LONGEST_SIGNATURE:
        return False
    below = "\n".join(rest)
    if _RULE.fullmatch(line):
        is_marked = line == "--" or bool(_CONTACT.search(below))
    else:
        is_short = len(line.split()) <= LONGEST_CLOSING and not re.search(r", *\S+ +\S", line)
        is_marked = is_short and bool(_PATTERNS.SIGNATURE_REGEX.match(f"\n{line[:LONGEST_LINE]}", 1))
    return is_marked and not any(map(is_question, sentences(f"{line}\n{below}")))  # a postscript may ask one
