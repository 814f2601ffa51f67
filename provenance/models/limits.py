from django.db import models


class Allowance(models.Model):
    """How much of one limit is used in its current window. Spend it through `provenance.runtime.limits`."""

    key = models.CharField(primary_key=True, max_length=64)  # a keyed hash, because keys name people
    used = models.BigIntegerField(default=0)
    resets_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.used} until {self.resets_at}"
