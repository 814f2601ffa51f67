"""Past tickets. They are not sources, so no search can find them and no answer can quote them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from receipts.models import Faq


class TicketImport(models.Model):
    class Stage(models.TextChoices):
        ASKING = "asking", _("Asking the questions")
        GROUPING = "grouping", _("Grouping the unanswered")
        PROPOSING = "proposing", _("Proposing FAQs")
        DONE = "done", _("Finished")
        DELETING = "deleting", _("Being deleted")

    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)  # of its tickets, however the file was saved
    purpose = models.CharField(max_length=64)
    may_use_models = models.BooleanField(default=False)
    left_out = models.PositiveIntegerField(default=0)
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.ASKING)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        verbose_name = _("import of tickets")

    def __str__(self) -> str:
        return self.name


class TicketGroup(models.Model):
    """Unanswered tickets that ask the same, and the FAQ that is proposed for them."""

    ticket_import = models.ForeignKey(TicketImport, models.CASCADE, related_name="groups")
    wordings = models.JSONField(default=list, blank=True)  # empty until the proposal is made
    answer = models.TextField(blank=True)
    by_model = models.BooleanField(default=False)
    is_dismissed = models.BooleanField(default=False)
    faq = models.ForeignKey(Faq, models.SET_NULL, null=True, blank=True, related_name="+")
    is_proposed = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        verbose_name = _("group of tickets")

    def __str__(self) -> str:
        return str(self.pk)


class Ticket(models.Model):
    """Its texts are stored with personal details masked."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        SUGGESTED = "suggested"  # the asker would get suggestions, or a question back
        UNANSWERED = "unanswered"
        NO_QUESTION = "no_question"
        FAILED = "failed"

    ticket_import = models.ForeignKey(TicketImport, models.CASCADE, related_name="tickets")
    requester = models.CharField(max_length=254, blank=True, db_index=True)  # an address, for erasure
    subject = models.TextField(blank=True)
    text = models.TextField(blank=True)
    reply = models.TextField(blank=True)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    group = models.ForeignKey(TicketGroup, models.SET_NULL, null=True, blank=True, related_name="tickets")

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["ticket_import", "outcome"], name="tickets_by_outcome")]

    def __str__(self) -> str:
        return str(self.pk)


class ErasedRequester(models.Model):
    """A tombstone, so that a newer export does not bring an erased person's tickets back."""

    digest = models.CharField(max_length=64, primary_key=True)  # of their address, keyed

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


UNANSWERED = (Ticket.Outcome.SUGGESTED, Ticket.Outcome.UNANSWERED)
