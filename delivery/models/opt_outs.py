from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class OptOut(models.Model):
    """Someone who wants no replies from any of our accounts on a channel. It outlives an erasure."""

    channel = models.CharField(_("channel"), max_length=50)
    author = models.CharField(
        _("author"), max_length=200, help_text=_("Their id on the service, or their handle with an @.")
    )
    recorded_by = models.CharField(_("recorded by"), max_length=200, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "author"], name="opt_out_once")]
        verbose_name = _("opt-out")
        verbose_name_plural = _("opt-outs")

    def __str__(self) -> str:
        return f"{self.channel}: {self.author}"
