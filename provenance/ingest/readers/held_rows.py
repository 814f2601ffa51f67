"""Which rows of a table are not for everyone.

Front matter's rules do not fit a table, where "Groups" or "Agents" is as likely to be a fact about a plan.
"""

import re
from collections.abc import Callable, Collection, Sequence

from django.utils.translation import gettext as _

from provenance.ingest.readers.publication import EVERYONE, NO, YES, plain_name
from provenance.text.characters import fold

Rows = Sequence[Sequence[str]]

# Cells also hold ticks and dashes. Front matter cannot share these: there "viewers: none" hides a page.
YES_IN_A_CELL = rf"{YES}|x|[○〇◯●✓✔☑✅]\ufe0f?"
NO_IN_A_CELL = rf"{NO}|none|n/a|なし|[-–—✗✘☐❌]"
# "Team" alone is often the name of a plan.
_STAFF = r"(?:internal|staff|agents?|employees?|(?:support|sales|internal|our) ?team)"

_FLAG = re.compile(
    r"(?:is|for)?(?:(?:draft|hidden|unlisted|archived|internal|private|confidential|restricted)(?:use)?(?:only)?"
    rf"|{_STAFF}only)|password|下書き|非公開|社外秘|社内(?:用|のみ|限定)?"
)
_PUBLISHED = re.compile(r"(?:is)?(?:publish(?:ed)?|public|visible)|公開")
_STATUS = re.compile(r"(?:publish|publication|article)?(?:status|state)|ステータス|状態|公開状態")
_AUDIENCE = re.compile(
    r"visibility|(?:visible|shown?)to|(?:target|intended)?audiences?|whocan(?:see|view)\w*|usersegment(?:ids?)?"
    r"|公開(?:範囲|設定|対象)|閲覧(?:権限|範囲)"
)
_PERHAPS_AUDIENCE = re.compile(r"access(?:level)?|groups?|viewers|permissions?|対象者?")

_PUBLIC = re.compile(rf"(?:for )?(?:{EVERYONE}|{YES_IN_A_CELL})")
_NAMES_AN_AUDIENCE = re.compile(
    r"^(?:public|everyone|all users|公開)$|(?:sign|logg)ed.in|社内|社外秘|非公開"
    r"|\b(?:internal|staff|agents|employees|private|confidential)\b"
)
_UNPUBLISHED = re.compile(
    r"(?:internal|private|confidential|restricted|staff|agents?|employees?|draft|unpublished|not published"
    r"|unlisted|archived?|hidden|deleted|(?:in|under|awaiting|pending) (?:review|approval))\b.*"
    r"|scheduled|pending|expired|.*(?:下書き|非公開|アーカイブ|社内|社外秘).*"
)
# "Do not share your password" is advice, and marks nothing.
_MARK = re.compile(
    rf"\b{_STAFF}(?: use)?[ -]only\b|\bfor internal use\b|^\W*confidential\W*$"
    r"|\bnot for (?:customers|(?:the )?public|distribution)"
    r"|\b(?:do not|don['’]t) (?:share|publish|distribute|disclose)"
    r"(?: externally| outside| (?:with|to) customers|\s*(?:[^\w\s]|$))"
    r"|社外秘|部外秘|社内(?:用|のみ|限定|限り)"
)
_STAFF_LABEL = re.compile(r"\b(?:internal|confidential)\b|^\W*(?:private|staff|drafts)\W*$|社内|内部|非公開")


def is_for_staff(label: str) -> bool:
    """Whether a title, or a sheet's or column's name, says that it is for staff."""
    label = fold(label).replace("_", " ")
    return bool(_MARK.search(label) or _STAFF_LABEL.search(label))


def reasons_to_hold(
    title: str, rows: Rows, first_row: int, starts: list[bool], texts: Collection[int] = ()
) -> list[str]:
    """Why each row from `first_row` is held back, or "".

    `starts` tells which of them have a question, and `texts` are the columns of questions and answers.
    """
    header, body = rows[first_row - 1] if first_row else (), rows[first_row:]
    rules = {
        column: _rule(plain_name(name), {fold(row[column]) for row in body if column < len(row)}, bool(texts))
        for column, name in enumerate(header)
        if column not in texts
    }
    above = [title, *(cell for row in rows[: max(first_row - 1, 0)] for cell in row)]
    banner, reasons = next(filter(is_for_staff, above), ""), []
    for row, is_start in zip(body, starts, strict=True):
        cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
        banner = banner or _banner_in(cells)
        # A row with no question continues the one above, so its blank cells are not judged.
        limits = (
            f"{header[column]}: {'…' if plain_name(header[column]) == 'password' else value[:100]}"
            for column, holds in rules.items()
            if ((value := fold(cells[column])) or is_start) and (holds(value) or _MARK.search(value))
        )
        limit = banner[:100] or next(limits, "")
        reasons.append(limit and _("It is not shown to everyone (%s).") % limit.strip())
    return reasons


def _banner_in(cells: list[str]) -> str:
    """The text of a row that says only "Internal" or the like, which holds back the rows under it."""
    text = fold(cells[0]) if cells and set(cells) <= {cells[0], ""} else ""
    is_banner = (_MARK.search(text) and not text.endswith("?")) or _STAFF_LABEL.fullmatch(text)
    return cells[0] if is_banner else ""


def _rule(name: str, values: set[str], has_answers: bool) -> Callable[[str], object]:
    """Whether a value of this column holds its row back."""
    # Among facts, "Agents" counts seats.
    if _FLAG.fullmatch(name) or (has_answers and re.fullmatch(_STAFF, name)):
        return lambda value: value and not re.fullmatch(NO_IN_A_CELL, value)
    if _STATUS.fullmatch(name):
        return _UNPUBLISHED.fullmatch
    may_be_date = _PUBLISHED.fullmatch(name)
    is_audience = _PERHAPS_AUDIENCE.fullmatch(name) and any(map(_NAMES_AN_AUDIENCE.search, values))
    if not (may_be_date or is_audience or _AUDIENCE.fullmatch(name)):
        return lambda _value: False
    # Where public rows are marked, a blank is not public. Where only the exceptions are, it is.
    marks_public = any(map(_PUBLIC.fullmatch, values))
    return lambda value: (
        not (_PUBLIC.fullmatch(value) or (may_be_date and re.search(r"\d\d", value)))
        if value
        else marks_public
    )
