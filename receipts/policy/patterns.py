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
        return regex.compile(pattern, regex.ASCII)
    except (re.error, regex.error, ValueError, OverflowError, RecursionError) as error:
        raise PatternFault(_("It is not a regular expression: %(error)s") % {"error": error}) from None


def _repetitions(pattern: str) -> int:
    """An upper bound: only counts on groups can multiply each other."""
    counts = [(bool(group), max(1, int(count))) for group, count in _COUNT.findall(pattern)]
    on_groups = math.prod(count for is_group, count in counts if is_group)
    return on_groups * max(1, sum(count for is_group, count in counts if not is_group))
