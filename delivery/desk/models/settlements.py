from django.conf import settings
from django.db import models
from django.utils import timezone


class Settlement(models.Model):
    """A person has marked a failure as settled. If the same row fails again, it needs a new settlement."""

    kind = models.CharField(max_length=16)
    row_id = models.BigIntegerField()
    failed_at = models.DateTimeField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["kind", "row_id", "failed_at"], name="settled_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.row_id}"
