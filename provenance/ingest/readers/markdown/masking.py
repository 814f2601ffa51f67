"""Rewriting a page's prose while its code stays as it is."""

import re
from collections.abc import Callable

_CODE = re.compile(
    r"^(?P<lead>[ \t>]*+(?:[-*+] +|\d+\. +)?)(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n"
    r".*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<![`\\])(?P<ticks>`++)(?:[^\n]|\n(?![ \t]*(?:\n|```))){1,1000}?(?<!`)(?P=ticks)(?!`)"
    r"|\{%-? *raw *-?%\}(?P<raw>.*?)(?:\{%-? *endraw *-?%\}|\Z)|<span v-pre>[^\n]{0,500}?</span>",
    re.M | re.S,
)
_MASK = re.compile("\x02(\\d+)\x03")


def outside_code(text: str, rewrite: Callable[[str], str], *, drop_raw_tags: bool = False) -> str:
    """`{% raw %}` protects text as code does, so only the last rewrite of a page may drop its tags."""
    hidden: list[str] = []

    def mask(code: re.Match[str]) -> str:
        lead = code["lead"] or ""
        hidden.append(code["raw"] if drop_raw_tags and code["raw"] is not None else code[0][len(lead) :])
        return f"{lead}\x02{len(hidden) - 1}\x03"

    return _MASK.sub(lambda found: hidden[int(found[1])], rewrite(_CODE.sub(mask, text)))
