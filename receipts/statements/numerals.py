"""Numbers as digits, English words and kanji."""

import re

_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen
""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: value * 10 for value, word in enumerate(_TENS, 2)}
    | {kanji: value for value, kanji in enumerate("〇一二三四五六七八九")}
)
_SCALES = {"十": 10, "百": 100, "千": 1000, "hundred": 100}
_GROUPS = {"万": 1e4, "億": 1e8, "兆": 1e12, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}

# A comma before three digits groups them, and a lone point never does: 1,500 is 1500, and 1.500 is 1.5.
_DECIMAL_COMMA = r"(?<!,)(?:\d{1,3}(?:[. ]\d{3})+|\d{1,40}),\d{1,2}(?![.,]?\d)"
_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+)(?!\d)"
_DIGITS = rf"(?:{_DECIMAL_COMMA}|(?:{_GROUPED}|\d{{1,40}})(?:\.\d+)?)"
_SCALE_WORDS = r"(?: (?:hundred|thousand|million|billion)\b)*"
NUMBER = (
    rf"(?<![a-z0-9_])(?:(?:(?<![^ (=:])-)?{_DIGITS}(?:[千万億兆]+(?:{_DIGITS})?)*(?:k\b)?{_SCALE_WORDS}"
    rf"|(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?"
    rf"|{'|'.join(_SMALL[1:])})\b{_SCALE_WORDS})"
    r"|(?<![\u3400-\u9fff])(?!十分)[一二三四五六七八九十百千][〇一二三四五六七八九十百千万億]*"
)
_PIECE = re.compile(r"\d+(?:\.\d+)?|[a-z]+|[^\s-]")


def without_grouping(written: str) -> str:
    """With a decimal point, and nothing between the thousands."""
    return re.sub(_DIGITS, lambda digits: _ungrouped(digits[0]), written)


def _ungrouped(digits: str) -> str:
    if re.fullmatch(_DECIMAL_COMMA, digits):
        return re.sub(r"[. ]", "", digits).replace(",", ".")
    return re.sub(r"[, ]", "", digits)


def number_of(written: str) -> float:
    """The value of a match of NUMBER."""
    total = group = current = 0.0
    for piece in _PIECE.findall(without_grouping(written)):
        if piece in _GROUPS:
            total += (group + current or 1) * _GROUPS[piece]
            group = current = 0
        elif piece in _SCALES:
            group += (current or 1) * _SCALES[piece]
            current = 0
        elif piece in _VALUES:
            current = (current if piece.isascii() else current * 10) + _VALUES[piece]
        else:
            current = float(piece)
    return (total + group + current) * (-1 if written.startswith("-") else 1)
