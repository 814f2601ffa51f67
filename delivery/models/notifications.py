from django.db import models
from django.utils.translation import gettext_lazy as _

from delivery.models.attempts import Attempt
from delivery.models.conversations import Conversation, Handoff


class Notification(models.Model):
    """An alert to staff, or a reply's copy for the asker's mailbox. It stores nothing of the asker's."""

    class Event(models.TextChoices):
        OPENED = "handoff.opened", _("Waiting")
        OVERDUE = "handoff.overdue", _("Overdue")
        DRAFT_OVERDUE = "draft.overdue", _("Overdue")
        REPLY = "reply", _("Reply")

    class Route(models.TextChoices):
        EMAIL = "email", _("Email")
        WEBHOOK = "webhook", _("Webhook")

    event = models.CharField(max_length=20, choices=Event)
    route = models.CharField(max_length=10, choices=Route)
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="alerts")
    raised_at = models.DateTimeField(null=True)  # an alert stands for whatever waited by then
    handoff = models.ForeignKey(Handoff, models.CASCADE, null=True, blank=True, related_name="notifications")
    attempt = models.ForeignKey(Attempt, models.CASCADE, null=True, blank=True, related_name="notifications")
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    tried_at = models.DateTimeField(null=True, blank=True, db_index=True)
    sent_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["attempt"], condition=models.Q(event="reply"), name="reply_emailed_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.event} by {self.route}"

    @property
    def is_alert(self) -> bool:
        return self.event != self.Event.REPLY
