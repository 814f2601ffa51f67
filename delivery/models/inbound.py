"""What the chat channels told us, and how far we have read."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from delivery.models.accounts import Account
from delivery.models.conversations import Conversation


class Inbox(models.Model):
    """A chat account's incoming side. Its messages are applied one at a time, under this row's lock."""

    account = models.OneToOneField(Account, models.CASCADE, related_name="inbox")
    opened_at = models.DateTimeField(default=timezone.now)  # polling answers nothing older
    listed_at = models.DateTimeField(default=timezone.now)  # when we last asked which threads are active
    bad_signature = models.TextField(blank=True)  # why a webhook was refused, until one is accepted
    bad_signature_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return str(self.account)


class InboundEvent(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", _("Waiting to be confirmed")
        APPLIED = "applied", _("Applied")
        UNCONFIRMED = "unconfirmed", _("Could not be confirmed")
        REFUSED = "refused", _("Refused")

    account = models.ForeignKey(Account, models.CASCADE, related_name="events", verbose_name=_("account"))
    event_id = models.TextField(_("id on the service"))
    claim = models.JSONField(default=dict, blank=True)  # may hold text, so it is emptied once settled
    state = models.CharField(_("state"), max_length=16, choices=State, default=State.PENDING)
    detail = models.TextField(_("detail"), blank=True)
    # Remembered, because a message can arrive after its own recall.
    recalled_id = models.TextField(blank=True, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    received_at = models.DateTimeField(_("received"), default=timezone.now, db_index=True)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "event_id"], name="event_once")]
        verbose_name = _("webhook event")
        verbose_name_plural = _("webhook events")

    def __str__(self) -> str:
        return self.event_id


class WatchedThread(models.Model):
    """A thread whose history is read on a timer, for webhooks that never came."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="watched_threads")
    key = models.TextField()
    address = models.JSONField()
    read_to = models.DateTimeField()
    active_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "key"], name="thread_watched_once")]

    def __str__(self) -> str:
        return self.key


class ConsentWithdrawal(models.Model):
    """When an asker said no, by the service's clock, so that a late, earlier yes does not count."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="consent_withdrawals")
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.conversation}: {self.at}"


class HelpdeskTicket(models.Model):
    """A conversation's status in a help desk, which is brought in line with ours whenever it is due."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="helpdesk_ticket")
    opened_at = models.DateTimeField(null=True, blank=True)  # since when its team is known to have it
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    def __str__(self) -> str:
        return str(self.conversation)
