"""Running the regular expressions that staff write, so that none can hold up a worker.

They are in Python's syntax, and run on the `regex` engine, which takes a time limit.
"""

import math
import re
from functools import lru_cache

import regex
from django.utils.translation import gettext as _

SECONDS = 0.25  # of processor time, for one pattern on one text
MAX_REPETITIONS = 100_000  # the engine writes every counted one out in memory

Span = tuple[int, int]

_COUNT = re.compile(r"(\)\s*)?\{(\d+)")
_IGNORES_CASE = re.compile(r"\(\?[a-z]*i")
_ESCAPE = re.compile(r"\\.")
_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]")
# This leaves out the four letters, such as the Kelvin sign, that match ASCII ones when case is ignored.
_BEYOND_ASCII = r"\x80-\u012f\u0132-\u017e\u0180-\u2129\u212b-\U0010ffff"
_ASCII_RANGES = {
    r"\d": "0-9",
    r"\s": r"\x20\t-\r",
    r"\w": "0-9A-Z_a-z",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\S": r"\x00-\x08\x0e-\x1f!-\U0010ffff",
    r"\W": rf"\x00-/:-@\[-\^`{{-\x7f{_BEYOND_ASCII}",
}


class PatternFault(Exception):
    """The pattern gave no result, so nobody knows what it would have matched."""


def spans(pattern: str, text: str, seconds: float = SECONDS) -> list[Span]:
    try:
        # The engine's clock counts every thread's time, so it keeps the interpreter while it runs.
        found = _compiled(pattern).finditer(text, timeout=seconds, concurrent=False)
        return [match.span() for match in found if match[0]]
    except (TimeoutError, MemoryError):
        raise PatternFault(_("It takes too long. Avoid a repeat inside a repeat, such as (a+)+.")) from None


def fault_in(pattern: str) -> str:
    """Why staff should not use it, or nothing. It is tried on long runs of what it names, and of prose."""
    named = "".join(re.findall(r"[^\W_]|[ .@-]", re.sub(r"\\\w|\{.*?\}", "", pattern)))
    runs = dict.fromkeys(["a", "1", " ", "あ", "Some words ", *named[:20], named])
    try:
        for run in filter(None, runs):
            spans(pattern, f"{run * (200 // len(run) + 1)}\N{SNOWMAN}{named}\N{SNOWMAN}")
    except PatternFault as fault:
        return str(fault)
    return ""


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> regex.Pattern:
    try:
        # In ASCII mode a word boundary falls between Japanese text and an address that touches it.
        re.compile(pattern, re.ASCII)
        if _repetitions(pattern) > MAX_REPETITIONS:
            raise PatternFault(_("Its counts in braces are too large."))
        if _IGNORES_CASE.search(pattern):
            # ASCII mode would not match Ü to ü, so here only the classes and word boundaries are ASCII.
            return regex.compile(_ESCAPE_OR_SET.sub(_in_ascii, pattern))
        return regex.compile(pattern, regex.ASCII)
    except (re.error, regex.error, ValueError, OverflowError, RecursionError) as error:
        raise PatternFault(_("It is not a regular expression: %(error)s") % {"error": error}) from None


def _in_ascii(found: re.Match[str]) -> str:
    piece = found[0]
    if piece.startswith("["):
        # The engine ignores a local ASCII flag on a set when it ignores case, so the ranges are written out.
        return _ESCAPE.sub(lambda escape: _ASCII_RANGES.get(escape[0], escape[0]), piece)
    if piece in _ASCII_RANGES:
        return f"[{_ASCII_RANGES[piece]}]"
    return f"(?a:{piece})" if piece in (r"\b", r"\B") else piece


def _repetitions(pattern: str) -> int:
    """An upper bound: only counts on groups can multiply each other."""
    counts = [(bool(group), max(1, int(count))) for group, count in _COUNT.findall(pattern)]
    on_groups = math.prod(count for is_group, count in counts if is_group)
    return on_groups * max(1, sum(count for is_group, count in counts if not is_group))
