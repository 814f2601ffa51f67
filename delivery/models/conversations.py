import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from delivery.models.accounts import Account
from delivery.models.attempts import Attempt
from provenance.models import Capture
from provenance.runtime.sql import Select, locked
from receipts.models import Receipt


class Conversation(models.Model):
    """One asker in one thread. Handoff and sending both lock this row."""

    class State(models.TextChoices):
        AI = "ai", _("The AI answers")
        WAITING = "waiting", _("Waiting for a person")
        STAFF = "staff", _("With a person")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    account = models.ForeignKey(
        Account, models.PROTECT, related_name="conversations", verbose_name=_("account")
    )
    key = models.TextField(blank=True)  # the channel's name for this asker and thread; empty on the web
    address = models.JSONField(default=dict, blank=True)
    token_hash = models.CharField(max_length=64, blank=True)
    asker_id = models.TextField(_("asker's id"), blank=True, db_index=True)
    asker_name = models.TextField(_("asker"), blank=True)
    contact_email = models.EmailField(_("email for the reply"), blank=True)
    language = models.CharField(_("language"), max_length=16, default="en")
    state = models.CharField(_("state"), max_length=16, choices=State, default=State.AI)
    # The asker's latest choices, for channels whose messages do not carry them.
    purpose = models.CharField(_("purpose"), max_length=50, blank=True)
    ai_consent = models.BooleanField(_("consents to AI"), null=True, blank=True)
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    updated_at = models.DateTimeField(_("last message"), default=timezone.now, db_index=True)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)  # set while a question awaits the AI

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["account", "key"], condition=~models.Q(key=""), name="one_per_thread"
            )
        ]
        indexes = [  # An erasure finds a visitor by their address, in any letter case.
            models.Index(Lower("contact_email"), name="conversation_email"),
            models.Index(Lower("asker_id"), name="conversation_asker"),
        ]
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")

    def __str__(self) -> str:
        return self.asker_name or self.asker_id or str(self.id)[:8]

    @property
    def goes_to_help_desk(self) -> bool:
        """Whether its handoffs are mailed to a help desk. They are not once staff here have taken it."""
        return self.state != self.State.STAFF and bool(self.account.help_desk)

    def lock(self) -> "Conversation":
        """Locks the row until the transaction ends, and reads it and its account afresh.

        Locks come in one order, to avoid deadlock: conversation, source or receipt, account, attempt.
        """
        if not (found := WITH_ACCOUNT.where(f"this.id = %s {locked('NO KEY UPDATE OF this')}", self.pk)):
            raise Conversation.DoesNotExist
        for field in self._meta.concrete_fields:
            setattr(self, field.name, getattr(found[0], field.name))
        return self


WITH_ACCOUNT = Select(Conversation, "account")


class Message(models.Model):
    """A place in the transcript. Its text is a capture if we observed it, and an attempt if we sent it."""

    class Kind(models.TextChoices):
        USER = "user", _("Asker")
        AI = "ai", _("AI answer")
        STAFF = "staff", _("Staff reply")
        SYSTEM = "system", _("Notice")

    class Status(models.TextChoices):
        """What has become of an asker's message. `delivery.chat.questions` has the rules."""

        OPEN = "open", _("Open")  # for whoever has the conversation
        STOPPED = "stopped", _("The AI stopped on it")
        LEFT = "left", _("Left with staff")  # in the inbox, even while the AI has the conversation
        SUGGESTED = "suggested", _("Left at suggestions")  # with the asker, who may press one
        ANSWERED = "answered", _("Answered")
        FORWARDED = "forwarded", _("Sent to the help desk")
        NO_QUESTION = "no_question", _("No question")  # such as "thanks"
        DISMISSED = "dismissed", _("Dismissed by staff")
        WITHDRAWN = "withdrawn", _("Withdrawn by the asker")
        ERASED = "erased", _("Erased")

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="messages")
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    capture = models.OneToOneField(Capture, models.PROTECT, null=True, blank=True, related_name="message")
    attempt = models.OneToOneField(Attempt, models.PROTECT, null=True, blank=True, related_name="message")
    native_id = models.TextField(blank=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    recalled_at = models.DateTimeField(_("recalled"), null=True, blank=True)
    helpful = models.BooleanField(_("helped"), null=True, blank=True)

    # Questions
    purpose = models.CharField(_("purpose"), max_length=50, blank=True)
    ai_consent = models.BooleanField(_("consents to AI"), null=True, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, blank=True)
    # The reply to it: held, on its way or published. If it ends unsent, this is emptied again.
    answer = models.ForeignKey(Attempt, models.PROTECT, null=True, blank=True, related_name="questions")
    receipt = models.ForeignKey(Receipt, models.PROTECT, null=True, blank=True, related_name="questions")

    # Presses: the notice with the suggestions, and the number of the one that was pressed, or "none"
    offer = models.ForeignKey(Attempt, models.PROTECT, null=True, blank=True, related_name="presses")
    picked = models.CharField(max_length=4, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "native_id"], condition=~models.Q(native_id=""), name="message_once"
            ),
            models.CheckConstraint(
                condition=~models.Q(kind="user", status=""), name="every_question_has_a_status"
            ),
        ]
        indexes = [models.Index(fields=["status", "conversation"], name="questions_by_status")]

    def __str__(self) -> str:
        return self.text[:80]

    @property
    def text(self) -> str:
        if self.attempt:
            return self.attempt.text
        return self.capture.text if self.capture else ""

    @property
    def is_open(self) -> bool:
        return self.status in UNSETTLED


UNSETTLED = (Message.Status.OPEN, Message.Status.STOPPED, Message.Status.LEFT)


class Handoff(models.Model):
    """A time during which the AI is silent in a conversation."""

    class Ending(models.TextChoices):
        HANDED_BACK = "handed_back", _("Handed back to the AI")
        WITHDRAWN = "withdrawn", _("Withdrawn by the asker")

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="handoffs")
    reason = models.CharField(_("reason"), max_length=60)  # a blocker's code or a ledger reason
    receipt = models.ForeignKey(Receipt, models.PROTECT, null=True, blank=True, related_name="handoffs")
    opened_at = models.DateTimeField(_("opened"), default=timezone.now, db_index=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("owner"),
    )
    taken_at = models.DateTimeField(_("taken"), null=True, blank=True)
    first_reply_at = models.DateTimeField(_("first reply"), null=True, blank=True)
    # Since when the asker has been waiting for a person's next word; empty once staff have replied.
    waiting_since = models.DateTimeField(_("waiting since"), null=True, blank=True, db_index=True)
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)
    ending = models.CharField(_("ending"), max_length=16, choices=Ending, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=models.Q(closed_at=None), name="one_open_handoff"
            )
        ]
        verbose_name = _("handoff")
        verbose_name_plural = _("handoffs")

    def __str__(self) -> str:
        return f"{self.conversation}: {self.reason}"


class Note(models.Model):
    """Staff's private note. It is not a `Message`, so no query for a transcript can return it."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField(_("note"))
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text[:80]
