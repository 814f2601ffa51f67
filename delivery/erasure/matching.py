"""Patterns that find an address or a quotation, but not as a part of a longer word or address."""

import re

_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
_LATIN = "[0-9a-zà-öø-ɏ０-９ａ-ｚ]"  # Japanese touches an address with no space, so `\w` would not do
_TYPED_FOR = {"'": "’", "-": "‐‑–−ー", ".": "。"}  # by a phone, a word processor or a Japanese keyboard
_UNSEEN = "[\u200b-\u200d\u2060\xad]?"  # web pages put these beside punctuation, and they are copied with it


def _any_of(characters: str) -> str:
    return f"[{re.escape(characters + characters.translate(_FULL_WIDTH))}]"


def _spellings(character: str, others: str = "") -> str:
    """Markdown puts a backslash before punctuation, and a URL gives its code."""
    plain = _any_of(character + others)
    return plain if character.isalnum() else rf"{_UNSEEN}(?:\\?{plain}|%{ord(character):02x}){_UNSEEN}"


_AT, _JOINER = _any_of("@"), _any_of("._%+'’-")
# The code in a URL of a space, of punctuation that joins nothing, or of a Japanese letter
_URL_SEPARATOR = "(?:(?<=%(?:0[9ad]|2[0-3689acf]|3[a-f]|5[b-d]|7[b-d]))|(?<=%e[3-9]%..%..))"
# An opening quote in a URL, or a line break in a pasted log
_OTHER_ESCAPE = rf"(?<=%27)(?<!{_LATIN}%27)|(?<=\\[nrt])"
_BEGINS = rf"(?:(?<!{_LATIN})|{_URL_SEPARATOR}|{_OTHER_ESCAPE})(?<!{_LATIN}{_JOINER})(?<!{_LATIN}\\{_JOINER})"
_NEXT_SENTENCE = r"(?=\.(?-i:[A-Z][a-z]{2}))"  # with no space before it; a country's ending has two letters
_ENDS = f"(?:{_NEXT_SENTENCE}|(?!(?:{_spellings('.')}|{_spellings('-')})?{_LATIN}))"
_WORD_EDGE = f"(?!(?<={_LATIN}){_AT}?{_LATIN}|(?<={_LATIN}{_AT}){_LATIN})"
_ADDRESS_FIRST = re.compile(f"{_LATIN}+(?:{_JOINER}|{_AT}){_LATIN}", re.I)
_ADDRESS_LAST = re.compile(rf"{_any_of('.@')}{_LATIN}+\.?$", re.I)


def address_pattern(address: str) -> re.Pattern[str]:
    """Matches it in any case and width, escaped or not."""
    letters = (_spellings(each, _TYPED_FOR.get(each, "")) for each in address)
    return re.compile(_BEGINS + "".join(letters) + _ENDS, re.I)


def quotation_pattern(pieces: set[str]) -> re.Pattern[str]:
    """Matches the longest piece that it can, however lines were broken or quoted."""
    forms = "|".join(map(_quoted, sorted(pieces, key=len, reverse=True)))
    return re.compile(f"{_WORD_EDGE}(?:{forms}){_WORD_EDGE}", re.I)


def _quoted(piece: str) -> str:
    """A full stop or a hyphen ends a word, but an address runs on through it."""
    begins = _BEGINS if _ADDRESS_FIRST.match(piece) else ""
    ends = _ENDS if _ADDRESS_LAST.search(piece) else ""
    return begins + r"[\s>]+".join(map(re.escape, piece.split())) + ends
