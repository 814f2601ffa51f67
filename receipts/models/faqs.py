from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.kinds import Audience
from provenance.models import Source
from provenance.unsaved import edited
from receipts.models.policies import Purpose


class FaqQuerySet(models.QuerySet["Faq"]):
    def answering(self, purpose: str, audience: str) -> "FaqQuerySet":
        """Those that may be sent today, to this audience and under this purpose."""
        suspended = [pk for pk, faq in edited(Faq).items() if faq.state == Faq.State.SUSPENDED]
        return self.exclude(pk__in=suspended).filter(
            state=Faq.State.ACTIVE,
            review_on__gte=timezone.localdate(),
            purposes__code=purpose,
            audience__in={Audience.CUSTOMER, audience},
        )


class Faq(models.Model):
    """An answer that a person approved as evidence. Each approved wording is a capture of `record`."""

    class State(models.TextChoices):
        ACTIVE = "active", _("Answering")
        SUSPENDED = "suspended", _("Suspended")

    class Cause(models.TextChoices):
        SOURCE_CHANGED = "source_changed", _("A source that it rests on has changed.")
        REVIEW_DUE = "review_due", _("Its review date has passed.")
        ROW_UNPUBLISHED = "row_unpublished", _("An import found that its row was no longer published.")

    question = models.TextField(
        _("question"),
        max_length=4_000,
        help_text=_("One wording per line. A similar question is offered it too."),
    )
    answer = models.TextField(_("answer"))
    audience = models.CharField(_("audience"), max_length=16, choices=Audience, default=Audience.CUSTOMER)
    purposes = models.ManyToManyField(Purpose, related_name="+", verbose_name=_("purposes"))
    sources = models.ManyToManyField(
        Source,
        related_name="faqs",
        blank=True,
        limit_choices_to={"role": Source.Role.DOCUMENT},
        verbose_name=_("sources that it rests on"),
    )
    review_on = models.DateField(_("review date"), help_text=_("After this day it stops answering."))
    state = models.CharField(_("state"), max_length=16, choices=State, default=State.SUSPENDED)
    suspended_because = models.CharField(_("reason"), max_length=16, choices=Cause, blank=True)
    suspended_at = models.DateTimeField(_("suspended"), null=True, blank=True)
    record = models.OneToOneField(Source, models.PROTECT, null=True, blank=True, related_name="faq")
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("approved by")
    )

    objects = FaqQuerySet.as_manager()

    class Meta:
        verbose_name = _("FAQ")
        verbose_name_plural = _("FAQs")

    def __str__(self) -> str:
        return next(iter(self.wordings), "")

    @property
    def wordings(self) -> list[str]:
        return [line.strip() for line in self.question.splitlines() if line.strip()]
