"""The language model that an administrator connected, and how each model did in its trial."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class ModelConnection(models.Model):
    """There is at most one. COUNTERFOIL_LLM_URL wins over it."""

    ONLY = 1

    id = models.PositiveSmallIntegerField(primary_key=True, default=ONLY, editable=False)
    url = models.CharField(_("address"), max_length=500)
    model = models.CharField(_("model"), max_length=200, blank=True)
    encrypted_key = models.TextField(blank=True, editable=False)

    class Meta:
        verbose_name = _("language model")
        verbose_name_plural = _("language models")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_model_connection")]

    def __str__(self) -> str:
        return self.model or self.url


class ModelTrial(models.Model):
    class Fault(models.TextChoices):
        PASSED_FAULTY = "passed_faulty", _("It passed a faulty sentence")
        HELD_TRUE = "held_true", _("It held a true sentence")
        OBJECTED = "objected", _("It objected to a sound draft")
        UNUSABLE = "unusable", _("Its reply could not be used")

    candidate = models.CharField(max_length=64, unique=True)  # a hash of the server, the model and the trial
    model = models.TextField(blank=True)
    faults = models.JSONField(default=list, blank=True)  # each a `kind` and a `detail`
    held_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.model

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def explanations(self) -> list[str]:
        return [f"{self.Fault(fault['kind']).label}: {fault['detail']}" for fault in self.faults]
