"""The audit trail: for each receipt, the question, evidence, draft, checks, approval and delivery."""

import csv
import json
import re
from collections.abc import Iterator
from typing import Any, Protocol

from django.core.serializers.json import DjangoJSONEncoder

from delivery.models import Attempt
from receipts.models import ModerationRule, Receipt
from receipts.policy.moderation import Moderator
from receipts.presenting import receipt_json

COLUMNS = (
    *("id", "created_at", "via", "purpose", "audience", "question", "requires_human", "recalled", "draft"),
    *("drafter", "blockers", "policy", "captures", "evidence", "conflicts", "sentences", "deliveries"),
)

_STARTS_A_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


class Output(Protocol):
    def write(self, text: str, /) -> Any: ...


def trail() -> Iterator[dict[str, Any]]:
    # A held draft may be held because it contains a secret.
    mask = Moderator(ModerationRule.objects.filter(type=ModerationRule.Type.SECRET, is_active=True)).mask
    receipts = (
        Receipt.objects.select_related("draft")
        .prefetch_related("evidence", "conflicts", "context", "attempts__history")
        .prefetch_related("attempts__account", "attempts__approved_by")
        .order_by("created_at")
    )
    for receipt in receipts.iterator(chunk_size=200):
        draft = getattr(receipt, "draft", None)
        record = receipt_json(receipt, draft=draft, for_operator=True) | {
            "via": receipt.via,
            "audience": receipt.audience,
            "question": receipt.question,
            "policy": receipt.policy,
            "draft": draft.text if draft else "",
            "drafter": draft.drafter if draft else "",
            "captures": [
                {"id": capture.pk, "sha256": capture.sha256, "observed_at": capture.observed_at}
                for capture in receipt.context.all()
            ],
            "deliveries": [_delivery(attempt) for attempt in receipt.attempts.all()],
        }
        yield {column: _masked(record[column], mask) for column in COLUMNS}


def write_jsonl(output: Output) -> None:
    for record in trail():
        output.write(f"{_json(record)}\n")


def write_csv(output: Output) -> None:
    # Every cell is quoted, so that no separator inside a text can start a cell of its own.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for record in trail():
        cells = (value if isinstance(value, str) else _json(value) for value in record.values())
        writer.writerow(f"'{cell}" if _STARTS_A_FORMULA.match(cell) else cell for cell in cells)


def _delivery(attempt: Attempt) -> dict[str, Any]:
    return {
        **{
            name: getattr(attempt, name)
            for name in ("id", "target", "slot", "kind", "state", "text", "remote_id")
        },
        "account": attempt.account.name,
        "approved_by": attempt.approved_by.get_username() if attempt.approved_by else None,
        "history": [
            {"at": step.at, "state": step.to_state, "actor": step.actor, "reason": step.reason}
            for step in attempt.history.all()
        ],
    }


def _masked(value: Any, mask: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each, mask) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value


def _json(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)
