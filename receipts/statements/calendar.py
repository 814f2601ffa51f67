"""Dates, times of day and weekdays, as tuples of their parts."""

import re
from collections.abc import Iterator

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_HAS_MONTH = re.compile("|".join(_MONTHS))
_WORDED_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_DAY} (?:of )?{_MONTH}(?: ?,? {_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?: ?,? {_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
    )
]
_NUMERIC_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\d.]){_YEAR}[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)(?!\d)",
        rf"(?<!\d)(?:{_YEAR} ?年 ?)?(?P<month>[01]?\d) ?月(?: ?(?P<day>[0-3]?\d) ?日)?",
    )
]
_TIME = re.compile(
    r"(?<![\d:.])(?P<half>午前|午後)? ?(?<!\d)(?P<hour>[0-2]?\d)"
    r"(?::(?P<minute>[0-5]\d)(?![\d:])|(?= ?[ap]\.?m\b)| ?時(?!間)(?: ?(?P<fun>[0-5]?\d) ?分)?)"
    r"(?: ?(?P<suffix>[ap])\.?m\b)?"
)
_WEEKDAYS = ["mon", "tues", "wednes", "thurs", "fri", "satur", "sun", *"月火水木金土日"]
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS[:7])})days?\b|([月火水木金土日])曜日?")

CalendarValue = tuple[int, int, str, tuple[int, ...]]


def calendar_values(text: str, lower: str) -> list[CalendarValue]:
    """Each as `(start, end, dimension, parts)`, none overlapping another."""
    found: list[CalendarValue] = []
    for value in _candidates(text, lower):
        if all(value[1] <= start or end <= value[0] for start, end, *_ in found):
            found.append(value)
    return found


def _candidates(text: str, lower: str) -> Iterator[CalendarValue]:
    for pattern in _NUMERIC_DATES + (_WORDED_DATES if _HAS_MONTH.search(lower) else []):
        for match in pattern.finditer(lower):
            name = match["month"]
            if name == "may" and text[match.start("month")] == "m":
                continue
            month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
            parts = (int(match["year"] or -1), month, int(match.groupdict().get("day") or -1))
            yield *match.span(), "date", parts
    for match in _TIME.finditer(lower):
        hour = int(match["hour"])
        if match["half"] or match["suffix"]:
            hour = hour % 12 + (12 if match["half"] == "午後" or match["suffix"] == "p" else 0)
        start = match.start("half" if match["half"] else "hour")
        yield start, match.end(), "time", (hour, int(match["minute"] or match["fun"] or 0))
    for match in _WEEKDAY.finditer(lower):
        yield *match.span(), "weekday", (_WEEKDAYS.index(match[1] or match[2]) % 7,)
