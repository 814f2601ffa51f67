"""What staff try before a change meets customers: the test set, its runs, and replays of a policy edit."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.kinds import Audience
from provenance.models import Source
from receipts.models import Faq, Purpose, Receipt


class Grade(models.IntegerChoices):
    """Worst first: a wrong answer is worse than a handoff."""

    WRONG = 1, _("Wrong answer")
    MISSED = 2, _("Not answered")
    UNJUDGED = 3, _("Not judged")  # nobody had said what is right
    RIGHT = 4, _("Right")


class SavedQuestion(models.Model):
    question = models.TextField(_("question"), max_length=4_000)
    purpose = models.ForeignKey(Purpose, models.CASCADE, related_name="+", verbose_name=_("purpose"))
    audience = models.CharField(_("audience"), max_length=16, choices=Audience, default=Audience.CUSTOMER)
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)
    pages = models.ManyToManyField(
        Source,
        related_name="+",
        blank=True,
        limit_choices_to={"role": Source.Role.DOCUMENT},
        verbose_name=_("right pages"),
        help_text=_("An answer is right if it cites one of them."),
    )
    faq = models.ForeignKey(
        Faq, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("or the right FAQ")
    )
    needs_a_person = models.BooleanField(
        _("no source answers it, so it should go to a person"), default=False
    )
    # The real question that it was saved from. When that is erased, so is this.
    origin = models.ForeignKey(Receipt, models.CASCADE, null=True, editable=False, related_name="+")

    class Meta:
        ordering = ["id"]
        verbose_name = _("test question")
        verbose_name_plural = _("test questions")

    def __str__(self) -> str:
        return self.question[:80]

    @property
    def expects_something(self) -> bool:
        return bool(self.needs_a_person or self.faq_id or self.pages.all())


class SetRun(models.Model):
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    is_finished = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["is_finished"], condition=models.Q(is_finished=False), name="one_run_at_a_time"
            )
        ]
        verbose_name = _("run of the test set")

    def __str__(self) -> str:
        return f"#{self.pk}"


class SetResult(models.Model):
    """It holds no text: the receipt does, where erasure finds it."""

    run = models.ForeignKey(SetRun, models.CASCADE, related_name="results")
    question = models.ForeignKey(SavedQuestion, models.CASCADE, related_name="results")
    is_done = models.BooleanField(default=False)
    receipt = models.ForeignKey(Receipt, models.SET_NULL, null=True, related_name="+")
    # Graded once, by what the set expected at the time. It stays None if the question could not be asked.
    grade = models.PositiveSmallIntegerField(choices=Grade, null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.run}: {self.question_id}"


class Replay(models.Model):
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    proposal = models.TextField()  # the edited purpose or rule, as Django serializes it
    form_url = models.TextField()
    form_fields = models.JSONField()  # as they were posted, so that the same edit can be saved
    questions = models.JSONField()  # pairs of a receipt's id and how often its question was asked
    done = models.PositiveIntegerField(default=0)
    has_failed = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class ReplayChange(models.Model):
    replay = models.ForeignKey(Replay, models.CASCADE, related_name="changes")
    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="+")
    times_asked = models.PositiveIntegerField()
    before = models.JSONField()
    after = models.JSONField()
    sources = models.ManyToManyField(Source, related_name="+")  # that either answer read, for erasure

    class Meta:
        default_permissions = ()
        ordering = ["-times_asked", "id"]

    def __str__(self) -> str:
        return f"{self.replay}: {self.receipt_id}"
