from django.conf import settings
from django.db import models


class ExternalIdentity(models.Model):
    """Who a member of staff is at an OpenID provider. Names get reused, but issuer and subject never do."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="external_identity")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_once")]

    def __str__(self) -> str:
        return self.subject
