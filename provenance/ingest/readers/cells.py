"""A spreadsheet's cell as it is displayed."""

import calendar
import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

_LITERAL = r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
_NUMBER_PART = re.compile(rf"{_LITERAL}|(?P<code>General|[#0?][#0?,.]*|\.[#0?]+)", re.I)
_DATE_PART = re.compile(rf"{_LITERAL}|(?P<code>y+|m+|d+|h+|s+|AM/PM)", re.I)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
# These follow the reader's own settings, in which 04/05 may be April or May, or use a calendar of eras.
_LOCAL_DATE = re.compile(r"^(?:mm-dd-yy|m/d/yy h:mm|General)$|F800|\bg+e|aaa", re.I)


def shown(cell: Any) -> str:
    """A cell's text as Excel shows it, without struck-out text, which would read as still true."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, list):  # rich text
        value = "".join(
            str(part) for part in value if not getattr(getattr(part, "font", None), "strike", False)
        )
    elif cell.font and cell.font.strike:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in cell.number_format else "")
    if isinstance(value, date | time):
        return _moment(value, cell.number_format)
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    return str(value).replace("_x000D_", "")


def _literal(part: re.Match[str]) -> str:
    return part["quoted"] or part["escaped"] or part["currency"] or ""


def _section(value: float, formats: str) -> tuple[str, str]:
    """The part of the format that applies, and the sign if that part does not write one."""
    sections = formats.split(";")
    if _CONDITION.search(formats):
        for section in sections:
            test = _CONDITION.search(section)
            if not test or _COMPARISONS[test[1]](value, float(test[2])):
                return section, "-" * (value < 0 and "-" not in section)
        return "General", "-" * (value < 0)
    # Otherwise they are for positive, negative and zero values.
    place = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    return sections[place], "-" * (value < 0 and not place)


def _digit_groups(digits: str, section: str, codes: list[str]) -> str:
    """A postcode or a telephone number. Its digits fill the groups from the right."""
    groups = []
    for code in codes[:0:-1]:
        groups.append(digits[-len(code) :].zfill(code.count("0")))
        digits = digits[: -len(code)]
    groups.append(digits.zfill(codes[0].count("0")))
    return _NUMBER_PART.sub(lambda part: groups.pop() if part["code"] else _literal(part), section).strip()


def _number(value: float, formats: str) -> str:
    section, sign = _section(value, formats)
    codes = [part["code"] for part in _NUMBER_PART.finditer(section) if part["code"]]
    bare = re.sub(_LITERAL, "", section)
    if len(codes) > 1 and value == int(value) and not re.search(r"[/Ee.,%]", bare):
        return sign + _digit_groups(str(abs(int(value))), section, codes)
    if len(codes) > 1 or "@" in section:  # fractions and exponents
        return f"{value:.15g}"
    amount = Decimal(f"{abs(value):.15g}") * (100 if "%" in bare else 1)

    def written(part: re.Match[str]) -> str:
        code = part["code"]
        if not code or code.lower() == "general":
            return f"{amount:f}" if code else _literal(part)
        scaled = amount / 1000 ** (len(code) - len(code.rstrip(",")))
        whole, _point, decimals = code.rstrip(",").partition(".")
        rounded = scaled.quantize(Decimal(10) ** -len(decimals), context=Context(400, ROUND_HALF_UP))
        digits, _point, fraction = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        return (
            digits.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")
            if value or "0" in code
            else ""
        )

    return sign + _NUMBER_PART.sub(written, section).strip()


def _moment(value: date | time, formats: str) -> str:
    section = formats.split(";")[0]
    if _LOCAL_DATE.search(section):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, time):
        value = datetime.combine(date.min, value)
    moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
    has_half_days = "am/pm" in section.lower()

    def written(part: re.Match[str]) -> str:
        if not (code := (part["code"] or "").lower()):
            return _literal(part)
        before, after = section[: part.start()].lower(), section[part.end() :].lower()
        is_minute = re.search(r"h[^ymd]*$", before) or after.startswith(":s")
        if code == "am/pm":
            return "AM" if moment.hour < 12 else "PM"
        if code[0] == "y":
            return str(moment.year)[-2 if len(code) < 3 else 0 :]
        if len(code) > 2 and code[0] in "md":
            name = (
                calendar.month_name[moment.month] if code[0] == "m" else calendar.day_name[moment.weekday()]
            )
            return name[:3] if len(code) == 3 else name
        hour = (moment.hour % 12 or 12) if has_half_days else moment.hour
        month_or_minute = moment.minute if is_minute else moment.month
        numbers = {"m": month_or_minute, "d": moment.day, "h": hour, "s": moment.second}
        return str(numbers[code[0]]).zfill(len(code))

    return _DATE_PART.sub(written, section).strip()
