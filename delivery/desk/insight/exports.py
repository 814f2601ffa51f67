"""Exports of the audit trail: receipts, each with its draft, checks and deliveries, and the staff's log."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib.admin.models import LogEntry
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.utils import translation

from delivery.desk import audit
from delivery.models import Attempt
from receipts.door import Door
from receipts.exchange.presenting import door_for, receipt_json
from receipts.models import Receipt
from receipts.policy.moderation import Moderator

RECEIPT_COLUMNS = (
    *("id", "created_at", "via", "purpose", "audience", "question", "requires_human", "recalled", "draft"),
    *("drafter", "blockers", "policy", "captures", "evidence", "conflicts", "sentences", "deliveries"),
)
LOG_COLUMNS = ("at", "user", "action", "record_type", "record_id", "record", "changes")
_STARTS_A_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def export_lines(rows: QuerySet[Any], suffix: str) -> Iterator[str]:
    """`rows` are receipts or log entries, and `suffix` is "csv" or "jsonl"."""
    columns, read = (
        (LOG_COLUMNS, _log_records) if rows.model is LogEntry else (RECEIPT_COLUMNS, _receipt_records)
    )
    if suffix == "csv":
        yield _csv_line(columns)
    for record in read(rows):
        values = {column: record[column] for column in columns}
        yield _csv_line([*values.values()]) if suffix == "csv" else _json(values) + "\n"


def _receipt_records(receipts: QuerySet[Receipt]) -> Iterator[dict[str, Any]]:
    moderator = Moderator()
    receipts = (
        receipts.select_related("draft")
        .prefetch_related("evidence", "conflicts", "context", "attempts__history")
        .prefetch_related("attempts__account", "attempts__approved_by")
        .order_by("created_at")
    )
    for receipt in receipts.iterator(chunk_size=200):
        draft = getattr(receipt, "draft", None)
        door = door_for(receipt.evidence.all(), moderator)
        yield receipt_json(receipt, draft=draft, for_operator=True, door=door) | {
            "via": receipt.via,
            "audience": receipt.audience,
            "question": door.text(receipt.question),
            "policy": receipt.policy,
            "draft": door.text(draft.text) if draft else "",
            "drafter": draft.drafter if draft else "",
            "captures": [
                {"id": capture.pk, "sha256": capture.sha256, "observed_at": capture.observed_at}
                for capture in receipt.context.all()
            ],
            "deliveries": [_delivery(attempt, door) for attempt in receipt.attempts.all()],
        }


def _log_records(entries: QuerySet[LogEntry]) -> Iterator[dict[str, Any]]:
    """In English, whoever exports them."""
    names = audit.names_today(entries.order_by().values_list("content_type", "object_id").distinct())
    door = Door()  # a record may be called by a customer's question
    for entry in entries.select_related("user", "content_type").order_by("id").iterator(chunk_size=500):
        with translation.override("en"):
            changes = [change.translated() for change in audit.changes_in(entry)]
            action = str(audit.action_of(entry))
        yield {
            "at": entry.action_time.isoformat(),
            "user": entry.user.get_username(),
            "action": action,
            "record_type": entry.content_type.model if entry.content_type else "",
            "record_id": entry.object_id,
            "record": door.text(names.get((entry.content_type_id, entry.object_id), entry.object_repr)),
            "changes": [{"field": field, "from": old, "to": new} for field, old, new in changes],
        }


def _delivery(attempt: Attempt, door: Door) -> dict[str, Any]:
    return {
        **{name: getattr(attempt, name) for name in ("id", "target", "slot", "kind", "state", "remote_id")},
        "text": door.text(attempt.text),
        "account": attempt.account.name,
        "approved_by": attempt.approved_by.get_username() if attempt.approved_by else None,
        "history": [
            {"at": step.at, "state": step.to_state, "actor": step.actor, "reason": step.reason}
            for step in attempt.history.all()
        ],
    }


def _csv_line(values: Sequence[Any]) -> str:
    line = io.StringIO()
    cells = (value if isinstance(value, str) else _json(value) for value in values)
    # Every cell is quoted, so that no separator inside a text can start a cell of its own.
    writer = csv.writer(line, quoting=csv.QUOTE_ALL)
    writer.writerow(f"'{cell}" if _STARTS_A_FORMULA.match(cell) else cell for cell in cells)
    return line.getvalue()


def _json(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)
