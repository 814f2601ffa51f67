from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.kinds import Audience


class ApiKey(models.Model):
    """Lets one of the operator's programs call the API. Only the key's hash is kept."""

    name = models.CharField(_("name"), max_length=100, help_text=_("What uses this key."))
    audience = models.CharField(
        _("audience"),
        max_length=16,
        choices=Audience,
        blank=True,
        help_text=_("With one, the key opens only MCP. Without, it opens the API, and MCP as a customer."),
    )
    prefix = models.CharField(_("starts with"), max_length=16, editable=False)
    key_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, blank=True, editable=False)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True, editable=False)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(revoked_at=None), name="one_live_key_per_name"
            )
        ]
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return self.name
