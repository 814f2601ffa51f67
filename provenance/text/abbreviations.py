"""The abbreviations that a text defines, as in "paid time off (PTO)" or 「二要素認証（2FA）」."""

import re
import unicodedata
from collections.abc import Iterator

_SHORT = r"(?=[a-z\d&]*[A-Z][a-z\d&]*[A-Z])[A-Za-z\d&]{2,8}"
_JAPANESE = r"[\u3400-\u9fff々ァ-ヺー・]{4,30}"
_MARKS = re.compile(r"[*_`\"“”「」]")
_BRACKETS = re.compile(r" ?\((?:以下[、,]? ?)?([^()\n]{2,80})\)")
_LONGEST = 120
# "2FA" is spelt by "two-factor authentication".
_DIGITS = dict(enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]))


def abbreviations(text: str) -> Iterator[tuple[str, str]]:
    """Each abbreviation with its long form. Either of the two may be the one in brackets."""
    if "(" not in text and "（" not in text:
        return
    text = _MARKS.sub("", unicodedata.normalize("NFKC", text))
    for found in _BRACKETS.finditer(text):
        before, inside = text[max(0, found.start() - _LONGEST) : found.start()], found[1].strip()
        if re.fullmatch(_SHORT, inside):
            if long := _long_form(short := inside.removesuffix("s"), before):
                yield short, long
        elif (last := re.search(rf"(?<![A-Za-z\d]){_SHORT}$", before)) and _long_form(
            last[0], inside
        ) == inside:
            yield last[0], inside


def _long_form(short: str, text: str) -> str:
    """The fewest words at the end of `text` that spell it: from their first letter, and in order."""
    if japanese := re.search(rf"{_JAPANESE}$", text):
        # Japanese has no initials to compare. Two letters are mostly a unit, as in 「最大容量（GB）」.
        return japanese[0] if len(short) > 2 else ""
    letters = (
        f"(?:{each}|{_DIGITS[int(each)]})" if each.isdigit() else each for each in short.replace("&", "")
    )
    # Atomic groups take each letter's first place, so a long line cannot make it backtrack.
    spelt = re.compile(next(letters) + "".join(f"(?>.*?{letter})" for letter in letters), re.IGNORECASE)
    words = re.split(r"[^A-Za-z\d &'/-]", text)[-1].split()
    endings = (" ".join(words[-count:]) for count in range(1, min(len(words), len(short) + 2) + 1))
    return next((each for each in endings if spelt.match(each) and len(each) > len(short) + 2), "")
