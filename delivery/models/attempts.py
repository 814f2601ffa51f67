"""What we sent: the ledger."""

from typing import Any, TypedDict

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_fsm import ConcurrentTransitionMixin, FSMField, FSMIntegerField, transition

from delivery.models.accounts import Account
from provenance.models import AppendOnly, Capture
from provenance.text.characters import sha256
from receipts.models import Receipt

ANSWER_SLOT = "answer"
SUGGESTIONS_SLOT = "notice:suggestions"
# An offer of suggestions is a notice, but it takes an answer's place and falls silent with the AI.
BY_THE_AI = models.Q(kind="ai") | models.Q(kind="system", slot=SUGGESTIONS_SLOT)
# A ticket goes to the account's help desk by mail, and not to the conversation's channel.
TICKET_SLOT = "ticket:"
TICKETS = models.Q(slot__startswith=TICKET_SLOT)
# The notices about a ticket, unlike all others, may name the asker's address.
ADDRESS_SLOT = "notice:ticket:"
NAMES_NOBODY = models.Q(kind="system") & ~models.Q(slot__startswith=ADDRESS_SLOT)


class State(models.TextChoices):
    PREPARING = "preparing", _("Preparing")
    HELD = "held", _("Held")
    RESERVED = "reserved", _("Reserved")
    UNKNOWN = "unknown", _("May have been sent")
    VERIFIED = "verified", _("Verified")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


UNSENT = (State.PREPARING, State.HELD, State.RESERVED)
RELEASED = (State.FAILED, State.CANCELLED)


class Offer(TypedDict):
    """A choice on a chat channel, by a button or by typing its `reply`."""

    label: str
    reply: str
    data: dict[str, str | bool]  # what a press sends back


class Extras(TypedDict, total=False):
    """What only some attempts carry. An adapter gets it as `Outgoing.extras`."""

    notice: str  # what a notice is about
    choices: list[Offer]
    is_question: bool  # it asks the asker something, so even a channel without buttons lists the choices
    offers_person: bool
    corrects: str  # the key of the answer that is corrected

    # Tickets
    reply_to: str  # a short hash of the asker's address
    through: int  # the id of the last message that the mail covers
    about: int  # the id of the message in the subject

    # Public replies
    purpose: str
    is_article: bool
    page_checked_by: str  # who looked at the page, where the comments could not be read


class Attempt(ConcurrentTransitionMixin, models.Model):
    """One try at one message. Change its state only through `delivery.ledger.states.move`."""

    class Kind(models.TextChoices):
        AI = "ai", _("AI answer")
        STAFF = "staff", _("Staff reply")
        SYSTEM = "system", _("Notice")

    class Step(models.TextChoices):
        """Which job a public reply waits for while it is `preparing`."""

        DRAFT = "draft"
        CHECK = "check"

    account = models.ForeignKey(Account, models.PROTECT, related_name="attempts", verbose_name=_("account"))
    target = models.TextField(_("target"))
    slot = models.CharField(_("slot"), max_length=100, default=ANSWER_SLOT)
    state = FSMField(_("state"), choices=State.choices, default=State.PREPARING)
    # The mixin compares every FSM field when saving, so raising this one refuses any stale save.
    version = FSMIntegerField(default=0)
    step = models.CharField(max_length=16, choices=Step, blank=True)
    reason = models.CharField(_("reason"), max_length=60, blank=True)
    detail = models.TextField(_("detail"), blank=True)

    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.AI)
    text = models.TextField(_("text"), blank=True)
    language = models.CharField(_("language"), max_length=16, default="en")
    extras: "models.JSONField[Extras, Extras]" = models.JSONField(default=dict, blank=True)
    receipt = models.ForeignKey(Receipt, models.PROTECT, null=True, blank=True, related_name="attempts")
    conversation = models.ForeignKey(
        "delivery.Conversation", models.PROTECT, null=True, blank=True, related_name="attempts"
    )
    # What it replies to, and the rest of the thread as it was read.
    original = models.ForeignKey(Capture, models.PROTECT, null=True, blank=True, related_name="replies")
    thread = models.ManyToManyField(Capture, blank=True, related_name="informed_attempts")
    corrects = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="corrections")
    written_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    approved_hash = models.CharField(max_length=64, blank=True)

    address = models.JSONField(default=dict, blank=True)
    target_url = models.TextField(_("thread"), blank=True)
    post = models.JSONField(default=dict, blank=True)  # exactly what went to the channel
    remote_id = models.TextField(_("public id"), blank=True)
    remote_url = models.TextField(_("link"), blank=True)

    created_at = models.DateTimeField(_("created"), default=timezone.now, db_index=True)
    sent_at = models.DateTimeField(_("sent"), null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    check_count = models.PositiveIntegerField(default=0)
    last_checked_at = models.DateTimeField(_("last check"), null=True, blank=True)
    erased_at = models.DateTimeField(_("erased"), null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["account", "target", "slot"],
                condition=~models.Q(state__in=["failed", "cancelled"]),
                name="one_live_attempt_per_target",
            ),
            models.CheckConstraint(
                condition=~models.Q(state="verified", remote_id=""), name="verified_has_a_public_id"
            ),
        ]
        indexes = [
            models.Index(fields=["state", "due_at"]),
            # Without this, SQLite looks for a conversation's attempts among all that are in that state.
            models.Index(fields=["conversation", "state"], name="attempts_by_conversation"),
            models.Index(fields=["account", "sent_at"]),
            models.Index(fields=["account", "target"]),  # SQLite cannot use the partial one for a lookup
            models.Index(fields=["remote_id"], name="attempt_public_id"),
        ]
        permissions = [("approve_attempt", "Can approve drafts and settle deliveries")]
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return f"#{self.pk} {self.target}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.version += 1
        super().save(*args, **kwargs)

    @property
    def key(self) -> str:
        return sha256(f"{self.account.name}\n{self.target}\n{self.slot}")[:32]

    @property
    def text_hash(self) -> str:
        return sha256(self.text)

    @property
    def is_offer(self) -> bool:
        return self.kind == self.Kind.SYSTEM and self.slot == SUGGESTIONS_SLOT

    @property
    def is_ticket(self) -> bool:
        return self.slot.startswith(TICKET_SLOT)

    @property
    def speaks_alone(self) -> bool:
        """Whether the AI says it without a person's approval."""
        return (self.kind == self.Kind.AI or self.is_offer) and not self.is_approved

    @property
    def is_approved(self) -> bool:
        return self.approved_hash == self.text_hash

    @transition(state, source=State.HELD, target=State.PREPARING)
    def to_preparing(self) -> None: ...

    @transition(state, source=[State.PREPARING, State.RESERVED], target=State.HELD)
    def to_held(self) -> None: ...

    @transition(state, source=[State.PREPARING, State.HELD, State.UNKNOWN], target=State.RESERVED)
    def to_reserved(self) -> None: ...

    @transition(state, source=State.RESERVED, target=State.UNKNOWN)
    def to_unknown(self) -> None: ...

    @transition(state, source=State.UNKNOWN, target=State.VERIFIED)
    def to_verified(self) -> None: ...

    @transition(state, source=State.UNKNOWN, target=State.FAILED)
    def to_failed(self) -> None: ...

    @transition(state, source=list(UNSENT), target=State.CANCELLED)
    def to_cancelled(self) -> None: ...


class Transition(AppendOnly):
    """One step in an attempt's history. A read-back that settles nothing is a step from a state to itself."""

    attempt = models.ForeignKey(Attempt, models.PROTECT, related_name="history")
    from_state = models.CharField(_("from"), max_length=16, choices=State, blank=True)
    to_state = models.CharField(_("to"), max_length=16, choices=State)
    actor = models.CharField(_("actor"), max_length=200)
    reason = models.CharField(_("reason"), max_length=60, blank=True)
    detail = models.TextField(_("detail"), blank=True)
    service_reply = models.TextField(_("the service's reply"), blank=True)
    at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.from_state} → {self.to_state}"
