from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from receipts.models import Purpose


class SuggestedQuestion(models.Model):
    """Offered on the chat's first screen."""

    text = models.CharField(_("question"), max_length=200)
    caption = models.CharField(_("caption"), max_length=100, blank=True)
    purpose = models.ForeignKey(Purpose, models.CASCADE, related_name="+", verbose_name=_("purpose"))
    language = models.CharField(_("language"), max_length=16, choices=settings.LANGUAGES, default="en")
    position = models.PositiveSmallIntegerField(_("position"), default=100)

    class Meta:
        ordering = ["position", "id"]
        verbose_name = _("suggested question")
        verbose_name_plural = _("suggested questions")

    def __str__(self) -> str:
        return self.text
