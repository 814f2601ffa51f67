from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.models import Source
from receipts.models.receipts import Receipt


class Lesson(models.Model):
    """Says that a section or an FAQ answers a receipt's question. It is a proposal until staff accept it."""

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="lessons")
    source = models.ForeignKey(Source, models.CASCADE, related_name="lessons")  # a page, or an FAQ's record
    # Passages are replaced at each import, so the section is known by its heading, or else by its text.
    heading = models.TextField(blank=True)
    text_hash = models.CharField(max_length=64, blank=True)
    accepted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ("view", "change")
        verbose_name = _("taught answer")
        verbose_name_plural = _("taught answers")

    def __str__(self) -> str:
        return self.question

    @property
    def question(self) -> str:
        return self.receipt.query or self.receipt.question


class WordingQuerySet(models.QuerySet["Wording"]):
    def of_faqs(self) -> "WordingQuerySet":
        """Those of FAQs. With `filter(lesson=None)`, SQLite picks the wrong index and reads every row."""
        return self.exclude(lesson__isnull=False)


class Wording(models.Model):
    """One way of asking what a source answers, ready to be matched: a line of an FAQ, or a lesson."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="wordings")
    lesson = models.OneToOneField(Lesson, models.CASCADE, null=True, related_name="wording")
    text = models.TextField()
    key = models.CharField(max_length=64, db_index=True)  # the same for the same wording
    tokens = models.TextField()  # its terms, hashed
    is_english = models.BooleanField()
    model = models.TextField(blank=True)  # empty until it has a vector
    vector = models.BinaryField(default=b"")  # little-endian 16-bit floats
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = WordingQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["is_english", "model"], name="wording_model")]

    def __str__(self) -> str:
        return self.text
