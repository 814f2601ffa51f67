"""A help desk's export, with a row for each ticket or a row for each message."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from dateutil import parser as dates
from django.utils.translation import gettext as _

from delivery.channels.mail.decoding import without_markup
from delivery.channels.mail.quoting import without_history, without_signature
from delivery.channels.options import MAIL_DOMAIN
from delivery.desk.tickets.wording import PastTicket, is_more_than_a_greeting
from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.decoding import decode
from provenance.ingest.readers.facts import HEADER_WITHIN
from provenance.ingest.readers.held_rows import NO_IN_A_CELL, YES_IN_A_CELL, Rows
from provenance.ingest.readers.publication import plain_name
from provenance.ingest.readers.tables import HTML, csv_rows, require_sound_csv
from provenance.ingest.readers.workbooks import sheets_of
from provenance.text.characters import fold, storable

Row = dict[str, str]  # by the keys of _COLUMNS

# Wider than the addresses that get mail, because erasure has to find every requester by the whole address.
_ADDRESS = re.compile(r"\w[\w.!#$%&'*+/=?^`{|}~-]{0,63}@" + MAIL_DOMAIN, re.ASCII)
_ASKER = "(?:requester|customer|contact|client|user|依頼者|リクエスタ|顧客|お客様|連絡先)の?"
_AUTHOR = "(?:message|comment|thread)?(?:author|sender|from|createdby|送信者|差出人|投稿者|作成者)の?"
_EMAIL = "(?:e?mail(?:address|id)?|e?メール(?:アドレス)?)"
_INQUIRY = "お?問い?合わ?せ"
# For each thing that is read, the names of its column. An earlier pattern is preferred.
_COLUMNS = {
    "id": (
        f"(?:ticket|conversation|case|チケット|会話|{_INQUIRY}|受付)(?:id|number|no|番号)|ticket|conversation",
        "id|number|no|番号",
    ),
    "subject": ("(?:ticket|conversation)?(?:subject|title)|件名|題名|タイトル",),
    "question": (
        "(?:ticket)?description|(?:customer)?(?:question|inquiry)|(?:customer|first|initial)message"
        f"|説明|(?:{_INQUIRY}|ご?質問)(?:内容|本文)?",
    ),
    "message": (
        "(?:message|comment|thread)?(?:body|text|content)(?:text)?|message|comment|本文|内容|メッセージ|コメント",
        "preview",
    ),
    "reply": (
        "(?:agent|staff|support|public|first|last)*(?:reply|response|answer)(?:text|body)?|ご?(?:回答|返信)(?:内容|本文)?",
        "resolution|solution|対応内容",
    ),
    "address": (_ASKER + _EMAIL, _EMAIL),
    "name": (f"{_ASKER}(?:name|名)|(?:full)?name|氏名|お?名前", _ASKER),
    "first_name": (f"(?:{_ASKER})?first(?:name)?|名",),
    "last_name": (f"(?:{_ASKER})?last(?:name)?|姓",),
    "author_address": (_AUTHOR + _EMAIL,),
    "author": (f"{_AUTHOR}(?:name|名)?", f"{_AUTHOR}id"),
    "agent": ("(?:assignee|agent)(?:name)?|assignedto|担当者名?",),
    "role": (f"{_AUTHOR}(?:type|role|種別|区分)|role|direction|incoming|送受信",),
    "kind": ("(?:message|comment|thread|part)type|visibility", "type|種別|区分"),
    "public": ("(?:comment)?(?:is)?public|公開|パブリック",),
    "private": ("(?:is)?(?:private|internal)(?:note)?|非公開",),
    "status": ("(?:ticket|conversation)?(?:status|state)|ステータス",),
    "time": (
        "(?:message|comment|thread)(?:created(?:at)?|date|time)|sentat|(?:送信|投稿)日時",
        "created(?:at|time)?|date|timestamp|(?:作成)?日時",
    ),
}
_CUSTOMERS = re.compile(
    r"end.?user|user|customer|contact|lead|visitor|requester|in(?:bound|coming)|true|顧客|お客様|エンドユーザー?|受信"
)
_STAFF = re.compile(
    r"agent|admin|staff|support|team(?:mate)?|out(?:bound|going)|false|担当者?|エージェント|スタッフ|オペレーター?|送信"
)
_NOT_SAID = re.compile(r".*(?:note|private|internal|メモ|非公開|社内).*|lineitem|bot|system|自動返信")


def tickets_in_table(data: bytes, *, is_workbook: bool) -> Iterator[PastTicket | None]:
    """None for a ticket that is left out."""
    threads: dict[object, list[Row]] = defaultdict(list)
    rows = list(_workbook_rows(data) if is_workbook else _csv_rows(decode(data)))
    for number, row in enumerate(rows):
        threads[row["id"] or number].append(row)
    # One date such as 25/03 tells how all of them are meant.
    is_day_first = any(re.match(r"(?:1[3-9]|[23]\d)[/.-]", row["time"]) for row in rows)
    for thread in threads.values():
        if len(thread) > 1:
            with suppress(ValueError, OverflowError, TypeError):  # then the file's order stands
                thread = sorted(thread, key=lambda row: dates.parse(row["time"], dayfirst=is_day_first))
        yield _ticket(thread)


def _csv_rows(text: str) -> Iterator[Row]:
    readings = [(delimiter, csv_rows(text[:100_000], delimiter)) for delimiter in ",\t;|"]
    delimiter, opening = max(readings, key=lambda reading: len(_header(reading[1])[1]))
    if not _header(opening)[1]:
        raise _no_columns()
    rows = csv_rows(text, delimiter)
    require_sound_csv(text, delimiter, rows, _header(opening)[0] + 1)
    return _named(rows)


def _workbook_rows(data: bytes) -> Iterator[Row]:
    for numbered in sheets_of(data, ReadingContext()).values():
        if _header(rows := [*numbered.values()])[1]:
            return _named(rows)
    raise _no_columns()


def _no_columns() -> Refused:
    return Refused(_('No header row names a "Subject", "Description" or "Body" column (件名, 説明 or 本文).'))


def _header(rows: Rows) -> tuple[int, dict[str, int]]:
    """The row that names the most columns, with their places."""
    found = enumerate(map(_columns, rows[:HEADER_WITHIN]))
    start, columns = max(found, key=lambda each: len(each[1]), default=(0, {}))
    return start, columns if columns.keys() & {"subject", "question", "message"} else {}


def _columns(header: Sequence[str]) -> dict[str, int]:
    names, found = list(map(plain_name, header)), {}
    for key, patterns in _COLUMNS.items():
        if places := [at for each in patterns for at, name in enumerate(names) if re.fullmatch(each, name)]:
            found[key] = places[0]
    return found


def _named(rows: Rows) -> Iterator[Row]:
    start, columns = _header(rows)
    for cells in rows[start + 1 :]:
        row = {key: storable("".join(cells[at : at + 1])).strip() for key, at in columns.items()}
        # A rule, or a fence around the table, is no row.
        if any(map(str.isalnum, "".join(row.values()))) and cells != rows[start]:
            yield defaultdict(str, row)


def _ticket(thread: list[Row]) -> PastTicket | None:
    said = [row for row in thread if _was_said(row)]
    if not said or fold(said[0]["status"]) in ("spam", "deleted", "スパム"):
        return None
    sides = [(row, _side(row, said[0])) for row in said]
    own = [row for row, side in sides if side == "customer"] or said[:1]
    asked = next(filter(_asks, own), own[0]) if len(own) > 1 else own[0]
    later = sides[said.index(asked) :]
    # What staff wrote before the question, such as a campaign, is no reply to it.
    by_staff = [row for row, side in later if side == "staff" and row["message"]]
    if asked in by_staff and not asked["question"]:
        return None
    who = " ".join(asked[key] for key in ("address", "name", "author_address", "author"))
    name = asked["name"] or f"{asked['first_name']} {asked['last_name']}".strip() or asked["author"]
    # It may take the customer several messages to ask.
    more = takewhile(lambda each: each[0] not in by_staff, later[1:])
    messages = [asked["message"], *(row["message"] for row, side in more if side == "customer")]
    texts = [asked["question"]] if asked["question"] else dict.fromkeys(messages)
    replies = [*(row["reply"] for row in said), *(row["message"] for row in by_staff)]
    return PastTicket(
        requester=address[0].lower() if (address := _ADDRESS.search(who)) else "",
        name=_ADDRESS.sub("", name).strip(' <>"'),
        subject=next((row["subject"] for row in thread if row["subject"]), ""),
        text="\n".join(_new_text(each, is_reply=at > 0) for at, each in enumerate(texts)).strip(),
        replies=[_new_text(each, is_reply=True) for each in dict.fromkeys(replies) if each],
        agents=[asked["agent"], *(row["author"] for row in by_staff)],
    )


def _asks(row: Row) -> bool:
    """A chat often opens with a bare greeting."""
    said = (row["subject"], without_markup(row["message"]))
    return bool(row["question"]) or any(map(is_more_than_a_greeting, said))


def _was_said(row: Row) -> bool:
    """Whether the customer and staff said it to each other. A private note must never become an answer."""
    is_private = re.fullmatch(NO_IN_A_CELL, fold(row["public"])) or re.fullmatch(
        YES_IN_A_CELL, fold(row["private"])
    )
    is_aside = any(_NOT_SAID.fullmatch(fold(row[key])) for key in ("kind", "role", "public", "private"))
    has_text = row["question"] or row["message"] or row["subject"]
    return bool(has_text and not is_private and not is_aside)


def _side(row: Row, first: Row) -> str:
    """Where no column says, whoever did not open the ticket is staff."""
    if fold(row["kind"]) == "message" and fold(row["role"]) == "user":  # Help Scout's name for staff
        return "staff"
    if role := fold(row["role"]):
        return "customer" if _CUSTOMERS.fullmatch(role) else "staff" if _STAFF.fullmatch(role) else ""
    is_another = any(fold(row[key]) != fold(first[key]) for key in ("author", "author_address"))
    return "staff" if is_another else "customer"


def _new_text(cell: str, *, is_reply: bool) -> str:
    text = without_markup(cell) if HTML.search(cell) else "\n".join(cell.splitlines())
    return without_signature(without_history(text, is_reply=is_reply))
