from receipts.models.policies import ModerationRule, Purpose, PurposeRule
from receipts.models.records import ConflictRecord, DraftRecord, EvidenceRecord, Receipt, Ruling
from receipts.models.usage import ModelUsage

__all__ = [
    "ConflictRecord",
    "DraftRecord",
    "EvidenceRecord",
    "ModelUsage",
    "ModerationRule",
    "Purpose",
    "PurposeRule",
    "Receipt",
    "Ruling",
]
