"""What we drafted, and on what basis."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict, fields

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.kinds import Audience, Kind
from provenance.models import AppendOnly, Capture, Source
from provenance.runtime.sql import Select
from provenance.text.characters import sha256
from receipts.blockers import Blocker, one_per_code
from receipts.values import Claim, Draft, Evidence


class ReceiptQuerySet(models.QuerySet["Receipt"]):
    def asked(self) -> "ReceiptQuerySet":
        """Receipts of real questions: not of pressed suggestions, or of what staff tried or attached."""
        return self.exclude(
            via__in=[Receipt.Via.TRIAL, Receipt.Via.STAFF, Receipt.Via.PRESS, Receipt.Via.DESK]
        )


class Receipt(AppendOnly):
    """A question's evidence and policy, fixed before any drafting. The check adds its blockers."""

    class Via(models.TextChoices):
        PROGRAM = "program", _("API or command")
        BATCH = "batch", _("Batch from the command line")
        CHAT = "chat", _("Chat")
        PRESS = "press", _("Pressed suggestion")
        PUBLIC = "public", _("Public reply")
        TRIAL = "trial", _("Tried by staff")
        STAFF = "staff", _("Attached by staff")
        DESK = "desk", _("Drafted for staff")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    via = models.CharField(_("asked through"), max_length=16, choices=Via, default=Via.PROGRAM)
    # Masked, and empty without consent.
    question = models.TextField(_("question"), blank=True)
    # As it was searched for, where that differs: with its subject, or reworded. Masked too.
    query = models.TextField(_("searched as"), blank=True)
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)
    purpose = models.CharField(_("purpose"), max_length=50)
    policy = models.JSONField(_("policy"))
    audience = models.CharField(_("audience"), max_length=16, choices=Audience, default=Audience.CUSTOMER)
    language = models.CharField(_("language"), max_length=16, default="en")
    # Supplied candidates that this audience may not see. Only their ids are kept.
    withheld_ids = models.JSONField(default=list, blank=True)
    # What was offered in place of an answer, as places in captures. `records.suggested` reads them.
    suggestions = models.JSONField(default=list, blank=True)
    # Their sources, so that an erasure finds what was posted of them.
    suggested_from = models.ManyToManyField(Source, related_name="+", blank=True)
    clarification = models.JSONField(null=True, blank=True)
    blockers = models.JSONField(_("blockers"), default=list, blank=True)
    # The first blocker's code, so that lists and reports can filter on a column.
    stop_reason = models.CharField(_("reason"), max_length=40, blank=True, db_index=True)
    # The messages and posts that the drafter read, which the checker reads again and erasure follows.
    context = models.ManyToManyField(Capture, related_name="informed_receipts", blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now, db_index=True)
    recalled_at = models.DateTimeField(_("recalled"), null=True, blank=True)
    erased_at = models.DateTimeField(_("erased"), null=True, blank=True)

    objects = ReceiptQuerySet.as_manager()

    class Meta:
        verbose_name = _("receipt")
        verbose_name_plural = _("receipts")

    def __str__(self) -> str:
        return self.question[:80] or str(self.id)

    @property
    def requires_human(self) -> bool:
        return bool(self.blockers)

    @property
    def blocker_list(self) -> list[Blocker]:
        return [Blocker(**blocker) for blocker in self.blockers]

    def evidence_with_originals(self) -> list["EvidenceRecord"]:
        """Read afresh, each with its capture and that capture's source."""
        records = _WITH_ORIGINALS.where("this.receipt_id = %s ORDER BY this.id", self.pk)
        for record in records:
            record.receipt = self
        return records

    def note_blockers(self, blockers: Sequence[Blocker]) -> None:
        merged = one_per_code([*self.blocker_list, *blockers])
        self.blockers = [asdict(blocker) for blocker in merged]
        self.stop_reason = merged[0].code if merged else ""

    def add_blockers(self, blockers: Sequence[Blocker]) -> None:
        """For a stored receipt. Blockers can quote the draft, so an erased one takes no more."""
        if blockers:
            self.note_blockers(blockers)
            stored = Receipt.objects.filter(pk=self.pk, erased_at=None)
            stored.update(blockers=self.blockers, stop_reason=self.stop_reason)


class EvidenceRecord(AppendOnly):
    class Status(models.TextChoices):
        CURRENT = "current", _("Current")
        CHANGED = "changed", _("Changed since")
        WITHDRAWN = "withdrawn", _("Withdrawn since")
        ERASED = "erased", _("Erased")

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="evidence")
    ref = models.CharField(_("id"), max_length=100)
    capture = models.ForeignKey(Capture, models.PROTECT, null=True, blank=True, related_name="evidence")
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    title = models.TextField(_("title"), blank=True)
    heading = models.TextField(_("section"), blank=True)
    url = models.TextField(_("URL"), blank=True)
    excerpt = models.TextField(_("excerpt"), blank=True)
    excerpt_hash = models.CharField("SHA-256", max_length=64)
    relevance = models.FloatField(_("relevance"), default=1)
    first_hand = models.BooleanField(_("first-hand"), default=False)
    retrieved_at = models.DateTimeField(_("retrieved"))
    updated_at = models.DateTimeField(_("last updated"), null=True, blank=True)
    claim = models.JSONField(null=True, blank=True)
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)
    # Staff ruled against it in a conflict: it stays on the receipt, and no answer may rest on it.
    overruled = models.BooleanField(_("overruled"), default=False)
    cited = models.BooleanField(_("cited"), default=False)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.CURRENT)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["receipt", "ref"], name="evidence_ref_once")]

    def __str__(self) -> str:
        return f"[{self.ref}] {self.title}"

    @classmethod
    def of(cls, receipt: Receipt, item: Evidence, *, overruled: bool = False) -> "EvidenceRecord":
        return cls(
            receipt=receipt,
            ref=item.id,
            capture_id=item.capture_id,
            kind=item.kind,
            title=item.title,
            heading=item.heading,
            url=item.url,
            excerpt=item.excerpt,
            excerpt_hash=sha256(item.excerpt),
            relevance=item.relevance,
            first_hand=item.first_hand,
            retrieved_at=item.retrieved_at,
            updated_at=item.updated_at,
            claim=asdict(item.claim) if item.claim else None,
            product=item.product,
            version=item.version,
            overruled=overruled,
        )

    @property
    def value(self) -> Evidence:
        stored = {field.name: getattr(self, field.name) for field in fields(Evidence)}
        claim = Claim(**self.claim) if self.claim else None
        return Evidence(**{**stored, "id": self.ref, "kind": Kind(self.kind), "claim": claim})


_WITH_ORIGINALS = Select(EvidenceRecord, "capture", "capture__source")


class Recall(AppendOnly):
    """An excerpt that an answer cited has changed or gone."""

    evidence = models.OneToOneField(EvidenceRecord, models.CASCADE, related_name="recall")
    new_text = models.TextField(_("what the source says now"), blank=True)
    created_at = models.DateTimeField(_("recalled"), default=timezone.now)

    class Meta:
        verbose_name = _("recall")
        verbose_name_plural = _("recalls")

    def __str__(self) -> str:
        return str(self.evidence)


class Ruling(AppendOnly):
    """Staff's decision on a conflict. Its key covers both captures, so it lapses when either changes."""

    key = models.CharField(max_length=64, db_index=True)
    # The fingerprint of the side that is right; empty when staff found that the two agree.
    upheld = models.CharField(max_length=64, blank=True)
    note = models.TextField(_("note"), blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField(_("decided"), default=timezone.now)

    class Meta:
        verbose_name = _("ruling")
        verbose_name_plural = _("rulings")

    def __str__(self) -> str:
        return self.key[:12]


class ConflictRecord(AppendOnly):
    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="conflicts")
    key = models.CharField(max_length=64, db_index=True)
    first = models.ForeignKey(EvidenceRecord, models.CASCADE, related_name="+")
    second = models.ForeignKey(EvidenceRecord, models.CASCADE, related_name="+")
    first_claim = models.JSONField()
    second_claim = models.JSONField()
    # The ruling that was in force when the receipt was made.
    ruling = models.ForeignKey(Ruling, models.PROTECT, null=True, blank=True, related_name="applied_to")

    class Meta:
        verbose_name = _("conflict")
        verbose_name_plural = _("conflicts")

    def __str__(self) -> str:
        return str(self.first_claim.get("key", ""))


class DraftRecord(AppendOnly):
    receipt = models.OneToOneField(Receipt, models.CASCADE, related_name="draft")
    drafter = models.CharField(_("drafter"), max_length=200)
    quoted = models.BooleanField(_("quoted"), default=False)
    text = models.TextField(_("draft"), blank=True)
    used_evidence_ids = models.JSONField(default=list, blank=True)
    limitations = models.JSONField(_("limitations"), default=list, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    # Written once, by the check
    answer = models.TextField(_("answer"), blank=True)  # the draft with its labels: what would be sent
    cited_ids = models.JSONField(default=list, blank=True)
    verdicts = models.JSONField(default=list, blank=True)
    checked_at = models.DateTimeField(_("checked"), null=True, blank=True)

    def __str__(self) -> str:
        return self.text[:80]

    @property
    def value(self) -> Draft:
        return Draft(self.text, tuple(self.used_evidence_ids), tuple(self.limitations))
