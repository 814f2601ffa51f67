"""Whether a page's front matter, or a JSON Lines row's other fields, show it to everyone today."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.text.characters import fold

YES, NO = r"true|yes|y|on|1|はい|○", r"false|no|n|off|0|いいえ|×"
_STAFF = r"internal|private|confidential|restricted|staff|agents?|employees?"
EVERYONE = (
    r"(?:visible to )?(?:public|published|visible|external|open|every(?:one|body)|any(?:one|body)|anonymous"
    r"|(?:all )?(?:customers?|visitors?)|all(?: users)?)|(?:一般|全体|外部)?公開|全員|すべて|全て"
)
NOINDEX = re.compile(r"(?:.*,)? *(?:noindex|none)\b", re.I)  # "crawler: noindex" does not match
# A field's name, and the values that hold its page back.
_WITHHOLDING = [
    (re.compile(name), re.compile(values))
    for name, values in (
        (
            rf"(?:is)?(?:draft|hidden|headless|unlisted|noindex|archived|{_STAFF})(?:only)?|下書き|非公開|社外秘",
            YES,
        ),
        (r"(?:is)?(?:publish(?:ed)?|public|visible)|公開", NO),
        (
            r"(?:publish|publication|article)?(?:status|state)|ステータス|状態|公開状態|audience",
            rf"(?:{_STAFF}|draft|unpublished|not published|unlisted|archived?|hidden|deleted|expired"
            r"|scheduled|pending|(?:in|under|awaiting) review)\b.*"
            r"|.*(?:下書き|非公開|アーカイブ|社内|社外秘).*",
        ),
        # Help desks let their users name audiences, so whatever is not known to mean everyone is a limit.
        (
            r"visibility|visibleto|access(?:level)?|usersegment(?:ids?)?|公開(?:範囲|設定|対象)|閲覧(?:権限|範囲)",
            rf"(?!(?:{EVERYONE}|{YES})$).+",
        ),
        ("robots", rf"{NOINDEX.pattern}.*"),
        (r"groups|if|viewers|password", rf"(?!(?:{NO})$).+"),  # Mintlify, GitBook, Fern, encrypted pages
    )
]
_STARTS = re.compile(
    r"(?:publish(?:ed)?|pub)(?:date|at|on)|(?:valid|publish)from|(?:公開|掲載)(?:開始|予定)?日時?"
)
_ENDS = re.compile(
    r"(?:expir(?:y|es?|ation)|unpublish)(?:date|at|on)?|(?:valid|publish|show)(?:until|to|through)"
    r"|(?:公開|掲載)(?:終了日時?|期限)|有効期限"
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年/.-] ?(\d\d?) ?[月/.-] ?(\d\d?) ?日?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_OTHER_DAYS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))


def why_withheld(settings: Mapping[str, Any]) -> str:
    for name, value in settings.items():
        values = [fold(str(each)) for each in _listed(value)]
        for names, withholding in _WITHHOLDING:
            if names.fullmatch(plain_name(name)) and any(map(withholding.fullmatch, values)):
                shown = "…" if plain_name(name) == "password" else ", ".join(values)[:100]
                return _("It is not shown to everyone (%s).") % f"{name}: {shown}"
    return why_not_today(settings)


def noindex_note() -> str:
    return _("It asks not to be listed in searches (noindex). To use it anyway, import it by itself.")


def why_not_today(settings: Mapping[str, Any]) -> str:
    if (start := start_in(settings)) and start > timezone.now():
        return _("It is not published until %s.") % start.date()
    if (end := end_in(settings)) and end <= timezone.now():
        return expiry_note(end)
    return ""


def expiry_note(end: datetime) -> str:
    return _("Its last day was %s.") % (end - timedelta(seconds=1)).date()


def start_in(settings: Mapping[str, Any]) -> datetime | None:
    """When it is published. For an ambiguous date such as 3/4/2027, the later reading."""
    stated = (value for name, value in settings.items() if _STARTS.fullmatch(plain_name(name)))
    return max((moment for value in stated for moment in moments_in(value)), default=None)


def end_in(settings: Mapping[str, Any]) -> datetime | None:
    """When it expires, by the earlier reading of an ambiguous date. "Valid until" includes that day."""
    ends = (
        moment
        for name, value in settings.items()
        if _ENDS.fullmatch(plain := plain_name(name))
        for moment in moments_in(value, whole_day=not plain.startswith(("expir", "unpublish")))
    )
    return min(ends, default=None)


def moments_in(value: object, *, whole_day: bool = False) -> list[datetime]:
    """Each way of reading a date, or none if it lacks its day, month or year. With no zone it is UTC."""
    text = fold(str(value))[:100].upper() if not isinstance(value, list | dict) else ""
    if re.fullmatch(r"[3-7]\d{4}(?:\.\d+)?", text):  # a spreadsheet's count of days, without its format
        return [_SPREADSHEET_EPOCH + timedelta(days=float(text) + (whole_day and "." not in text))]
    if re.fullmatch(r"\d{10}(?:\d{3})?", text):  # Unix time, perhaps in milliseconds
        return [datetime.fromtimestamp(int(text[:10]), UTC)]
    text, is_year_first = _YEAR_FIRST.subn(r"\1-\2-\3 ", re.sub(r"\(.*\)", " ", text))
    moments = []
    for day_first in (False,) if is_year_first else (False, True):
        try:
            one, other = (parser.parse(text, default=each, dayfirst=day_first) for each in _OTHER_DAYS)
            if one == other and one.year > 1:  # Hugo writes the year 1 for no date
                one += timedelta(days=whole_day and ":" not in text)
                moments.append(one.astimezone(UTC))
        except (ValueError, ArithmeticError):
            continue
    return moments


def plain_name(name: object) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", fold(str(name)[:100]))


def _listed(value: object) -> list[object]:
    values = value if isinstance(value, list) else [value]
    return [
        each for each in values if each not in (None, "", "null", "~") and not isinstance(each, list | dict)
    ]
