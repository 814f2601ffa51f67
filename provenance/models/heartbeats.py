from django.db import models


class Heartbeat(models.Model):
    """When a worker of one queue last got round to its timer."""

    queue = models.CharField(primary_key=True, max_length=16)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.queue} at {self.seen_at}"
