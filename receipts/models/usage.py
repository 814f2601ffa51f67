from django.db import models
from django.utils import timezone


class ModelUsage(models.Model):
    """One call to a language model."""

    job = models.CharField(max_length=20)  # read, choose, compare, draft, redraft, check or translate
    model = models.TextField(blank=True)
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    succeeded = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.job} {self.created_at:%Y-%m-%d %H:%M}"
