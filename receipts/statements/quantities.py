"""Numbers, prices, versions, dates and times, found in plain text and compared by value."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from receipts.statements.calendar import calendar_values
from receipts.statements.numerals import NUMBER, number_of, without_grouping
from receipts.statements.units import UNITS, Unit

COUNT, VERSION, DATE = "count", "version", "date"
YEAR_RANGE = range(1000, 2200)


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    end: int
    dimension: str
    number: float = 0.0
    digits: str = ""  # As written, because version 2.10 is not version 2.1.
    parts: tuple[int, ...] = ()  # Of a version, date or time; -1 for a part that is left open.
    unit: Unit | None = None
    period: str = ""  # The "month" of "per month".
    bound: str = ""  # "most" or "least".

    @property
    def kind(self) -> str:
        return self.dimension.partition(":")[0]


_UNIT = "|".join(
    re.escape(name) + ("(?![a-z])" if name[-1].isascii() and name[-1].isalpha() else "")
    for name in sorted(UNITS, key=len, reverse=True)
)
_AMOUNT = re.compile(
    rf"(?P<currency>(?:us)?\$ ?|[¥€£] ?|\b(?:usd|jpy|eur|gbp) ?)?(?P<number>{NUMBER})"
    rf"(?:[ -]?(?P<unit>{_UNIT}))?"
)
_VERSION = re.compile(
    r"(?<![a-z0-9.])(?:(?:v|ver\.? ?|versions? |バージョン ?)(\d+(?:\.(?:\d+|x))*)"
    r"|(\d+(?:\.\d+){2,}|\d+(?:\.\d+)?\.x))"
)
_VERSIONED_NAME = re.compile(r"(?<![A-Za-z])(?:[a-z]*[A-Z][A-Za-z]+(?:\.js)?) $")
_NOT_A_NAME = re.compile(r"\b(?:The|About|Only|All|In|On|At|Over|Under|Of|For|From|To|With|Up|Use|Max) $")
_OPEN_ENDED = re.compile(r" ?(?:\+|(?:or|and) (?:later|newer|higher|above|up|earlier|older)|以降|以上|以前)")
_COUNTER = re.compile(r" ?(?:文字|[人名字台件個回つ本枚頭匹点通])")
_RANGE = re.compile(r" ?(?:[-–~]|to|and|or|から) ?")
_PERIODS = {
    "second": r"(?:per |/ ?|\ba |each |every )(?:second|sec|s)\b|毎秒|1 ?秒間?(?:あたり|に)|/ ?秒",
    "minute": r"(?:per |/ ?|\ba |each |every )(?:minute|min)\b|毎分|1 ?分間?(?:あたり|に)|/ ?分",
    "hour": r"(?:per |/ ?|\ban |each |every )(?:hour|hr|h)\b|hourly|毎時|1 ?時間(?:あたり|に)|/ ?時",
    "day": (
        r"(?:per |/ ?|\ba |each |every )day\b|daily|毎日|日額|(?<![\d月])1 ?日"
        r"(?:あたり|に| ?(?=\d|最大))|/ ?日"
    ),
    "week": r"(?:per |/ ?|\ba |each |every )week\b|weekly|毎週|/ ?週",
    "month": (
        r"(?:per |/ ?|\ba |each |every )(?:month|mo)\b|monthly|毎月|月額|月間|月々|1 ?[かヶカ]月"
        r"(?:あたり|に)|/ ?月"
    ),
    "year": r"(?:per |/ ?|\ba |each |every )(?:year|yr)\b|yearly|annual(?:ly)?|毎年|年額|(?<!\d)年間|/ ?年",
}
_PERIOD = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PERIODS.items()))
_BOUND_BEFORE = re.compile(
    r"(?:(?P<most>up to|at most|within|limited to|no more than|maximum of"
    r"|(?<!no )(?:less|fewer) than|最大|最長)"
    r"|(?P<least>at least|minimum of|no (?:less|fewer) than|more than|最低|最小|少なくとも))で? ?$"
)
_BOUND_AFTER = re.compile(
    r" ?(?:人|名|文字|[件個回台])?(?:(?P<most>(?:or|and) (?:less|fewer|earlier|older|lower|below)|以下"
    r"|以内|未満|以前|まで)"
    r"|(?P<least>(?:or|and) (?:more|later|newer|higher|above)|以上|以降))"
)


def quantities(text: str) -> list[Quantity]:
    lower = text.lower() if len(text.lower()) == len(text) else text
    found = [
        Quantity(text[start:end], start, end, dimension, parts=parts)
        for start, end, dimension, parts in calendar_values(text, lower)
    ]
    for match in _VERSION.finditer(_without(lower, found)):
        found.append(_version(text, *match.span(), match[1] or match[2]))
    rest = _without(lower, found)
    rates = [rate.span() for rate in _PERIOD.finditer(rest)]
    for match in _AMOUNT.finditer(rest):
        if not any(start <= match.start() < end for start, end in rates):
            found += _amount(text, lower, match)
    found.sort(key=lambda quantity: quantity.start)
    return [_qualified(quantity, lower, found) for quantity in _with_range_units(found, lower)]


def agree(first: Quantity, second: Quantity) -> bool:
    """The same value, however it is written. A part or unit that one side leaves out is no difference."""
    if first.period and second.period and first.period != second.period:
        return False
    if first.parts and second.parts:
        return first.dimension == second.dimension and _same_parts(first, second)
    if first.parts or second.parts:
        named, bare = (first, second) if first.parts else (second, first)
        if named.dimension == VERSION:
            return bare.unit is None and bare.digits == named.digits
        return named.dimension == DATE and bare.unit is None and bare.number == named.parts[0]
    if not (first.unit and second.unit):
        return math.isclose(first.number, second.number)
    if first.number == second.number:
        return first.unit == second.unit
    return first.unit.dimension == second.unit.dimension and any(
        math.isclose(first.number * one, second.number * other)
        for one in first.unit.sizes
        for other in second.unit.sizes
    )


def _same_parts(first: Quantity, second: Quantity) -> bool:
    shared = [pair for pair in zip(first.parts, second.parts, strict=False) if -1 not in pair]
    return bool(shared) and all(one == other for one, other in shared)


def _without(text: str, found: list[Quantity]) -> str:
    for quantity in found:
        text = text[: quantity.start] + "\0" * (quantity.end - quantity.start) + text[quantity.end :]
    return text


def _version(text: str, start: int, end: int, digits: str) -> Quantity:
    parts = tuple(-1 if part == "x" else int(part[:18]) for part in digits.split("."))
    return Quantity(text[start:end], start, end, VERSION, digits=digits, parts=parts)


def _amount(text: str, lower: str, match: re.Match[str]) -> list[Quantity]:
    start, end = match.span()
    written, number = match["number"], number_of(match["number"])
    digits = without_grouping(written) if any(map(str.isdigit, written)) else ""
    unit = UNITS.get((match["currency"] or match["unit"] or "").strip())
    if match["currency"] and match["unit"] and UNITS[match["unit"]] != unit:
        end = match.end("number")
    if digits.isdigit() and len(digits) == len(written) == 4 and number in YEAR_RANGE:
        decade = match["unit"] == "s"
        if decade or match["unit"] == "年" or (not unit and number >= 1700 and not counts(lower, end)):
            return [Quantity(text[start:end], start, end, DATE, number, digits, (int(number), -1, -1))]
    if unit:
        return [Quantity(text[start:end], start, end, unit.dimension, number, digits, unit=unit)]
    counter = _COUNTER.match(lower, end)
    if not digits and not counter and (number == 1 or not written.isascii()):
        return []  # "one of them", 一般, 十分
    before = text[max(0, start - 30) : start]
    named = _VERSIONED_NAME.search(before) and not _NOT_A_NAME.search(before)
    numbered = "." in written or _OPEN_ENDED.match(lower, end) or not counts(lower, end)
    if named and numbered and not counter and re.fullmatch(r"\d+(?:\.\d+)?", written):
        return [_version(text, start, end, written)]
    return [Quantity(text[start:end], start, end, COUNT, number, digits)]


def counts(lower: str, end: int) -> bool:
    """Whether the number that ends here is followed by what it counts."""
    return bool(
        _COUNTER.match(lower, end) or re.match(r" (?!is|was|has|as|its)[a-z]+s\b", lower[end : end + 30])
    )


def _with_range_units(found: list[Quantity], lower: str) -> list[Quantity]:
    """In "3 to 5 days", the 3 is days too."""
    found = list(found)
    for index, (low, high) in enumerate(pairwise(found)):
        if low.dimension == COUNT and not high.parts and _RANGE.fullmatch(lower, low.end, high.start):
            found[index] = replace(low, dimension=high.dimension, unit=high.unit)
    return found


def _qualified(quantity: Quantity, lower: str, found: list[Quantity]) -> Quantity:
    left = max([0, quantity.start - 40] + [other.end for other in found if other.end <= quantity.start])
    right = min([quantity.end + 40] + [other.start for other in found if other.start >= quantity.end])
    before, after = lower[left : quantity.start], lower[quantity.end : right + 1]
    bound = _BOUND_BEFORE.search(before) or _BOUND_AFTER.match(after)
    period = None
    if not quantity.parts and quantity.kind != "duration":
        period = _PERIOD.search(re.split(r"[,;、(]| and | or |または", after)[0]) or _PERIOD.search(
            re.split(r"[,;、(]| and | or |または", before)[-1] + quantity.text[:1]
        )
    return replace(quantity, bound=_group_name(bound), period=_group_name(period))


def _group_name(match: re.Match[str] | None) -> str:
    return (match.lastgroup or "") if match else ""
