"""When staff are there, from a setting such as "Mon-Fri 09:00-18:00, Sat 10:00-13:00"."""

import re
from datetime import datetime, time, timedelta

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils import formats, timezone, translation
from django.utils.translation import gettext as _

_DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_DAY = rf"({'|'.join(_DAYS)})[a-z]*"
_TIME = r"([01]?\d|2[0-4])(?::([0-5]\d))?"
_SHIFT = re.compile(rf"{_DAY}(?:\s*[-–]\s*{_DAY})?\s+{_TIME}\s*[-–]\s*{_TIME}")


def next_opening(now: datetime | None = None) -> datetime | None:
    """When staff are back, or None if they are there now or no hours are set."""
    now = timezone.localtime(now)
    openings = []
    for weekday, start, end in shifts():
        monday = datetime.combine(now.date() - timedelta(days=now.weekday()), time(), now.tzinfo)
        for week in (-1, 0, 1):
            day = monday + timedelta(weeks=week, days=weekday)
            if day + start <= now < day + end:
                return None
            openings.append(day + start)
    return min((opening for opening in openings if opening > now), default=None)


def away_notice() -> str:
    """Tells a waiting asker when staff are back. It is empty while they are there."""
    opening = next_opening()
    if opening is None:
        return ""
    when = f"{formats.date_format(opening, 'DATETIME_FORMAT')} ({opening.tzname()})"
    return _("Our staff are away now. A person will reply here from %(when)s.") % {"when": when}


def without_the_time(notice: str, language: str) -> str:
    with translation.override(language):
        away = away_notice()
        return (
            notice.replace(away, _("Our staff are away now. A person will reply here.")) if away else notice
        )


def deadline(since: datetime) -> datetime:
    """When a wait is overdue. One that begins outside business hours is counted from the next opening."""
    return (next_opening(since) or since) + timedelta(minutes=settings.COUNTERFOIL_OVERDUE_MINUTES)


def shifts() -> list[tuple[int, timedelta, timedelta]]:
    found = []
    for part in filter(str.strip, re.split(r"[,;]", settings.COUNTERFOIL_BUSINESS_HOURS.lower())):
        shift = _SHIFT.fullmatch(part.strip())
        if not shift:
            raise ImproperlyConfigured(
                f'COUNTERFOIL_BUSINESS_HOURS: {part!r} is not like "Mon-Fri 09:00-18:00".'
            )
        first, last = _DAYS.index(shift[1]), _DAYS.index(shift[2] or shift[1])
        start, end = (timedelta(hours=int(shift[at]), minutes=int(shift[at + 1] or 0)) for at in (3, 5))
        overnight = timedelta(days=end <= start)
        found += [((first + offset) % 7, start, end + overnight) for offset in range((last - first) % 7 + 1)]
    return found
