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

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,40})(?:\.\d+)?"
_SCALE_WORDS = r"(?: (?:hundred|thousand|million|billion)\b)*"
NUMBER = (
    rf"(?<![a-z0-9_])(?:(?:(?<![^ (=:])-)?{_DIGITS}(?:[千万億兆]+(?:{_DIGITS})?)*(?:k\b)?{_SCALE_WORDS}"
    rf"|(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?"
    rf"|{'|'.join(_SMALL[1:])})\b{_SCALE_WORDS})"
    r"|(?<![\u3400-\u9fff])(?!十分)[一二三四五六七八九十百千][〇一二三四五六七八九十百千万億]*"
)
_PIECE = re.compile(r"[\d.]+|[a-z]+|[^\s-]")


def number_of(written: str) -> float:
    """The value of a match of NUMBER."""
    total = group = current = 0.0
    for piece in _PIECE.findall(written.replace(",", "")):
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
