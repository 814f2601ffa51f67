from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from receipts.values import CommunityUse


class Purpose(models.Model):
    code = models.SlugField(_("code"), unique=True)
    label = models.CharField(_("label"), max_length=100)
    label_ja = models.CharField(_("label in Japanese"), max_length=100, blank=True)
    official_required = models.BooleanField(_("an official source must be cited"), default=True)
    community_use = models.CharField(
        _("community sources"),
        max_length=16,
        default=CommunityUse.SUPPLEMENT.value,
        choices=[
            (CommunityUse.BASIS.value, _("May be the main basis")),
            (CommunityUse.SUPPLEMENT.value, _("As a labelled supplement")),
            (CommunityUse.CAUTION.value, _("As a labelled caution")),
            (CommunityUse.FORBIDDEN.value, _("Not usable as a basis")),
        ],
    )
    needs_review = models.BooleanField(_("a person approves every answer"), default=False)
    min_relevance = models.FloatField(
        _("relevance threshold"),
        default=0.5,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text=_("From 0 to 1. Higher answers fewer questions, and more of them rightly."),
    )
    max_age_days = models.PositiveSmallIntegerField(
        _("maximum age of a source, in days"), null=True, blank=True
    )
    is_active = models.BooleanField(_("offered to askers"), default=True)
    position = models.PositiveSmallIntegerField(_("position"), default=100)

    class Meta:
        ordering = ["position", "code"]
        verbose_name = _("purpose")
        verbose_name_plural = _("purposes")

    def __str__(self) -> str:
        return (get_language() == "ja" and self.label_ja) or self.label


class PurposeRule(models.Model):
    """A question that holds one of the terms also gets this purpose's policy, whatever the asker chose."""

    terms = models.TextField(_("terms"), help_text=_("One word or phrase per line."))
    purpose = models.ForeignKey(Purpose, models.CASCADE, related_name="rules", verbose_name=_("purpose"))
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("tightening rule")
        verbose_name_plural = _("tightening rules")

    def __str__(self) -> str:
        return ", ".join(self.terms.splitlines())[:80]


class ModerationRule(models.Model):
    class Type(models.TextChoices):
        TERMS = "terms", _("Blocked terms")
        SECRET = "secret", _("Secret")
        PERSONAL = "personal", _("Personal data")

    name = models.CharField(_("name"), max_length=100)
    type = models.CharField(_("type"), max_length=16, choices=Type, default=Type.TERMS)
    pattern = models.TextField(
        _("pattern"),
        help_text=_(
            "Blocked terms: one word or phrase per line. Secrets and personal data: one regular expression "
            "per line; what matches is also masked before a model sees it."
        ),
    )
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("moderation rule")
        verbose_name_plural = _("moderation rules")

    def __str__(self) -> str:
        return self.name
