"""From a request to a decision: open the receipt, draft, check."""

from dataclasses import dataclass

from receipts.models import DraftRecord, Receipt
from receipts.pipeline.check import check_draft
from receipts.pipeline.draft import record_draft, write_draft
from receipts.pipeline.issue import Setting, open_receipt
from receipts.requests import Request

PUBLISH = "publish_ai_draft"
HAND_OFF = "request_human_review"


@dataclass(frozen=True)
class Decision:
    receipt: Receipt
    draft: DraftRecord | None

    @property
    def action(self) -> str:
        return HAND_OFF if self.receipt.requires_human else PUBLISH


def decide(request: Request, setting: Setting | None = None) -> Decision:
    receipt = open_receipt(request, setting)
    if request.draft and request.ai_consent:
        return _checked(record_draft(receipt, request.draft.value, drafter="supplied"))
    return draft_and_check(receipt, setting)


def draft_and_check(receipt: Receipt, setting: Setting | None = None) -> Decision:
    draft = write_draft(receipt, setting)
    return _checked(draft) if draft else Decision(receipt, None)


def _checked(draft: DraftRecord) -> Decision:
    receipt = check_draft(draft.pk)
    return Decision(receipt, receipt.draft)
