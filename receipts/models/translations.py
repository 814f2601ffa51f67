from django.db import models
from django.utils import timezone

from receipts.models.receipts import Receipt


class Translation(models.Model):
    """A sent text in another language, kept beside it. It is no capture, so nothing can search or cite it."""

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="translations")
    language = models.CharField(max_length=16)
    # Both hold `text`, `limitations` and `explanations`.
    original = models.JSONField()
    translated = models.JSONField(default=dict, blank=True)
    original_hash = models.CharField(max_length=64)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["receipt", "original_hash", "language"], name="translation_once")
        ]

    def __str__(self) -> str:
        return f"{self.receipt_id} ({self.language})"
