"""Telling a list of people or tickets from a table that is for everyone."""

import re
from collections.abc import Collection

from django.utils.translation import gettext as _

from provenance.ingest.readers.document import Private
from provenance.ingest.readers.held_rows import NO_IN_A_CELL, YES_IN_A_CELL, Rows
from provenance.ingest.readers.publication import EVERYONE, plain_name
from provenance.text.characters import fold

_CUSTOMER = r"customer|client|user|member|subscriber|顧客|お客様|会員|ユーザー?"
# A column with one of these names marks a table of people or tickets, whatever it holds.
_IDENTIFIES = re.compile(
    rf"(?:{_CUSTOMER}|employee|ticket|case|conversation|order|invoice|account|社員|注文|チケット|問い?合わ?せ|受付)"
    rf"(?:id|number|no|番号)|(?:{_CUSTOMER})(?:name|email|名)|(?:requester|sender|reporter)(?:name|email|id)?"
    r"|ticket|askedby|(?:first|last|full|given|family|sur|contact)name|(?:dateof)?birth(?:date|day)?|salary"
    r"|依頼者名?|氏名|お名前|姓|生年月日"
)
_MAY_IDENTIFY = re.compile(
    rf"{_CUSTOMER}|(?:email|phone)(?:address|number)?|メール(?:アドレス)?|電話(?:番号)?"
)
# These count only in a table of facts. Beside answers they name an author, and are never quoted.
_MAY_IDENTIFY_IF_QUOTED = re.compile(
    r"(?:employee|contact|assignee|agent|person|case|order|invoice|account)(?:name|id|number|no)?"
    r"|\w*(?:email|phone|mobile)(?:address|number)?|password|subject"
    r"|(?:社員|担当者?|注文|チケット)(?:名|id|番号)?|名前|パスワード|件名"
)
# Either column is harmless alone, as in "From, To, Fare" or "Error, Resolution".
_TOGETHER = (
    (
        "from|差出人",
        "question|answer|reply|response|resolution|subject|message|created(?:at|on)?|件名|本文|回答",
    ),
    ("name", r"company|organi[sz]ation|\w*balance|amount(?:due|owed|paid)|lastlogin|signedup|question"),
    ("resolution", "(?:created|opened|closed|resolved)(?:at|on|date)?|assignee"),
    ("priority|assignee|assignedto|優先度", "subject|件名"),
)
_ADDRESS = re.compile(r"[\w.+-]@([\w-]+\.\w+)|^(?:\+\d[\d ()-]{8,}|\(?\d{2,4}\)?[ -]\d{2,4}-\d{4})$")
# A table of these places may give their telephone numbers and addresses.
_PLACE = re.compile(
    r"(?:office|branch|store|shop|location|site|region|country|city|area|department|team|desk|service|channel"
    r"|topic|language|plan|cent(?:er|re))s?(?:name)?|(?:窓口|店舗|支店|営業所|拠点|地域|国|部署|部門|事業所)名?"
)
_CONTACT = re.compile(r"\w*(?:mail|phone|mobile)(?:address|number)?|contact|メール\w*|電話(?:番号)?")
# The start of a message that greets or names one person
_PERSONAL = re.compile(
    r"\W*(?:Hi|Hello|Hey|Dear|Thanks|Thank you),? (?!Customer|There|All|Team|Every)"
    r"(?:[A-Z][a-z]+\.? ?){1,3}[,!.\n]|(?:Mr|Mrs|Ms)\.? [A-Z]"
    r"|(?!.{0,8}(?:[客皆仕同多模各者子]様|[皆くな]さん))[^\s、。]{1,8}(?: \w{1,4})? ?(?:様|さん)(?:[\s、]|$)"
)
_ALLOWANCE = re.compile(
    rf"{YES_IN_A_CELL}|{NO_IN_A_CELL}|{EVERYONE}|unlimited|(?:not )?included|custom|無制限|あり"
    r"|(?:up to )?\d{1,3}(?:,\d{3}|0{1,3})*(?:\+|[-–]\d{1,3}| ?[^\W\d]{1,8})?"
)


def are_allowances(cells: list[str]) -> bool:
    """Whether cells are mostly counts or yes and no, as a plan's limits under "Agents" or "Email" are."""
    return 2 * sum(bool(_ALLOWANCE.fullmatch(fold(cell))) for cell in cells) >= len(cells)


def _lists_places(names: list[str], body: Rows) -> bool:
    """Whether each row is a different office or the like. In a list of people, places repeat."""
    column = next((place for place, name in enumerate(names[:2]) if _PLACE.fullmatch(name)), None)
    if column is None or {"name", "名前"} & {*names}:
        return False
    places = [row[column] for row in body if column < len(row)]
    return 4 * len(set(places)) > 3 * len(places)


def require_no_people(rows: Rows, start: int, texts: Collection[int] = ()) -> None:
    """`start` is the header. `texts` are the columns of questions and answers, if it has any."""
    names = list(map(plain_name, rows[start]))
    suspects = [first for first, other in _TOGETHER if any(re.fullmatch(other, name) for name in names)]
    is_of_places = not texts and _lists_places(names, rows[start + 1 :])
    for column, name in enumerate(names):
        cells = [cell for row in rows[start + 1 :] if column < len(row) and (cell := row[column].strip())]
        domains = [found[1] for cell in cells if (found := _ADDRESS.search(fold(cell)))]
        if is_of_places and (_CONTACT.fullmatch(name) or domains) and len(set(filter(None, domains))) <= 1:
            continue
        is_suspect = (
            _MAY_IDENTIFY.fullmatch(name)
            or (not texts and _MAY_IDENTIFY_IF_QUOTED.fullmatch(name))
            or any(re.fullmatch(each, name) for each in suspects)
        )
        # The addresses beside an FAQ are at its owner's domain. Customers write from many.
        holds_addresses = 2 * len(domains) > len(cells) and (not texts or len(set(domains)) > 1)
        holds_addresses &= column not in sorted(texts)[1:]  # an answer may name any address
        is_named = _IDENTIFIES.fullmatch(name) or (is_suspect and not are_allowances(cells))
        is_personal = 3 * sum(bool(_PERSONAL.match(cell)) for cell in cells) > len(cells)
        if is_personal or holds_addresses or (is_named and column not in texts):
            reason = _(
                'Its column "%s" makes it look like a list of people or tickets, which is no source. '
                "To learn from past tickets, use `counterfoil tickets import`, or “Past tickets” in the "
                "desk. If it is public, remove that column or put the table in a page."
            )
            raise Private(reason % (rows[start][column].strip() or column + 1))
