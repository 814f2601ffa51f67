from django.db import models


class Erasure(models.Model):
    """An erasure that is under way. It holds only ids, and is deleted when it ends."""

    actor = models.CharField(max_length=200)
    due_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class ErasureBatch(models.Model):
    """Rows that are still to be erased, in one transaction."""

    erasure = models.ForeignKey(Erasure, models.CASCADE, related_name="batches")
    kind = models.CharField(max_length=30)
    ids = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.erasure_id}: {self.kind}"
