"""Published answers whose sources have changed since."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from delivery.desk.receipt_panels import Pieces
from delivery.desk.screens.base import Screen
from delivery.ledger.corrections import needing_correction
from delivery.models import Attempt
from receipts.models import EvidenceRecord
from receipts.policy.rulings import upheld_against
from receipts.records.originals import is_overruled_since

PAGE = 20
_TOKEN = re.compile(r"[A-Za-z0-9]+|[ァ-ー]+|[ぁ-ん]+|.", re.DOTALL)


@dataclass(frozen=True)
class Change:
    record: EvidenceRecord
    old: Pieces
    new: Pieces
    upheld: EvidenceRecord | None  # where a ruling, and no change of the page, recalled the answer


def recalled() -> QuerySet[Attempt]:
    changed = EvidenceRecord.objects.filter(recall__isnull=False).select_related("recall")
    return (
        needing_correction()
        .select_related("account", "receipt")
        .prefetch_related(Prefetch("receipt__evidence", changed, to_attr="changed"))
        .order_by("recalled_at", "id")
    )


def changes(attempt: Any) -> list[Change]:
    """`attempt` comes from `recalled()`."""
    return [_change(record) for record in attempt.receipt.changed]


def _change(record: EvidenceRecord) -> Change:
    upheld = upheld_against([record.value]).get(record.ref) if is_overruled_since(record) else None
    old = _TOKEN.findall(record.excerpt)
    new = _TOKEN.findall(upheld.excerpt if upheld else record.recall.new_text)
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return Change(
        record,
        [("".join(old[start:end]), step != "equal") for step, start, end, *_rest in steps if end > start],
        [("".join(new[start:end]), step != "equal") for step, *_rest, start, end in steps if end > start],
        upheld,
    )


class RecallsScreen(Screen):
    permission = "delivery.view_attempt"
    template = "desk/recalls.html"

    def context(self) -> dict[str, Any]:
        page = Paginator(recalled(), PAGE).get_page(self.request.GET.get("page"))
        return {
            "title": _("Recalled answers"),
            "page": page,
            "recalls": [(each, changes(each)) for each in page],
        }
