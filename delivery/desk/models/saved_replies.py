from django.db import models
from django.utils.translation import gettext_lazy as _

from receipts.validation import MAX_DRAFT


class SavedReply(models.Model):
    """Words that staff put into a reply with one press. They are no evidence, and the AI never sends them."""

    title = models.CharField(_("title"), max_length=60, unique=True)
    text = models.TextField(_("text"), max_length=MAX_DRAFT)

    class Meta:
        ordering = ["title"]
        verbose_name = _("saved reply")
        verbose_name_plural = _("saved replies")

    def __str__(self) -> str:
        return self.title
