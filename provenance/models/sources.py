from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.kinds import ASSIGNABLE_KINDS, Kind
from provenance.text.characters import sha256

_SCOPED = models.Q(product__gt="") | models.Q(version__gt="")


class AppendOnly(models.Model):
    """A record of what happened. Bookkeeping and erasure change named columns with `update()`."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A {type(self).__name__} is never overwritten.")
        super().save(*args, **kwargs)


class TrustRule(models.Model):
    pattern = models.CharField(
        _("pattern"),
        max_length=500,
        unique=True,
        help_text=_("docs.example.com, *.example.com or github.com/acme/, each with an optional port."),
    )
    kind = models.CharField(_("kind"), max_length=16, choices=[(k.value, k.label) for k in ASSIGNABLE_KINDS])
    first_hand = models.BooleanField(
        _("first-hand"),
        default=False,
        help_text=_("The authors write about their own product or experience."),
    )
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)

    class Meta:
        ordering = ["pattern"]
        verbose_name = _("trust rule")
        verbose_name_plural = _("trust rules")

    def __str__(self) -> str:
        return self.pattern


class Source(models.Model):
    """One thing that we observe over time: a page, a file, a post or a chat message."""

    class Role(models.TextChoices):
        DOCUMENT = "document", _("Document")
        CONVERSATION = "conversation", _("Message or post")
        FAQ = "faq", _("Approved FAQ")

    key = models.TextField(_("key"), unique=True)
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.DOCUMENT)
    url = models.TextField(_("URL"), blank=True)
    title = models.TextField(_("title"), blank=True)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.COMMUNITY)
    first_hand = models.BooleanField(_("first-hand"), default=False)
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)
    manual = models.TextField(blank=True)  # what stands before the version in its address
    current = models.OneToOneField(
        "Capture", models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("current capture")
    )
    withdrawn_at = models.DateTimeField(_("withdrawn"), null=True, blank=True)
    erased_at = models.DateTimeField(_("erased"), null=True, blank=True)

    # Messages and posts
    channel = models.CharField(_("channel"), max_length=50, blank=True)
    account = models.CharField(_("account"), max_length=100, blank=True)
    native_id = models.TextField(_("id on the service"), blank=True)
    parent_native_id = models.TextField(_("parent's id on the service"), blank=True)

    # Documents
    location = models.TextField(_("read from"), blank=True)  # a file's path, or the URL that is fetched
    identity = models.CharField(max_length=64, blank=True)  # of its file or row, whatever its address
    declared_kind = models.CharField(_("kind given at import"), max_length=16, choices=Kind, blank=True)
    declared_product = models.CharField(_("product given at import"), max_length=100, blank=True)
    declared_version = models.CharField(_("version given at import"), max_length=50, blank=True)
    path = models.TextField(blank=True)  # a file's place in the folder that was imported
    is_changelog = models.BooleanField(_("changelog or release notes"), default=False)
    left_out = models.TextField(_("left out"), blank=True)  # what its reader could not resolve, a line each
    includes = models.JSONField(null=True, blank=True)  # the location and address of each file in its text
    # The import whose token or cookie fetches it
    login = models.ForeignKey(
        "Import", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )
    fingerprint = models.CharField(max_length=64, blank=True)  # of the bytes last read, to skip parsing
    # The style sheets that it was last read with: a hash for each, then a fetched one's conditional headers
    sheets = models.JSONField(null=True, blank=True)
    checked_at = models.DateTimeField(_("last checked"), null=True, blank=True)
    excluded = models.BooleanField(_("withdrawn by staff"), default=False)
    # It was erased, and stays out of use until staff have read its new text.
    awaits_correction = models.BooleanField(default=False)

    # Web pages
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    refresh_hours = models.PositiveSmallIntegerField(
        _("hours between refreshes"),
        null=True,
        blank=True,
        help_text=_("Leave it empty for the default. With 0 it is refreshed only on request."),
    )
    due_at = models.DateTimeField(_("next refresh"), null=True, blank=True, db_index=True)
    last_error = models.TextField(_("last error"), blank=True)
    failing_since = models.DateTimeField(_("failing since"), null=True, blank=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["product", "version"], condition=_SCOPED, name="source_scope"),
            models.Index(fields=["identity"], name="source_identity"),
            models.Index(fields=["current"], condition=models.Q(role="faq"), name="source_faq"),
            models.Index(fields=["id"], condition=models.Q(role="document"), name="source_document"),
        ]
        verbose_name = _("source")
        verbose_name_plural = _("sources")

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def is_live(self) -> bool:
        return self.current_id is not None and not self.withdrawn_at and not self.erased_at

    @property
    def is_barred(self) -> bool:
        """Staff stopped its fetching. A correction that they have yet to read may need another edit."""
        return bool(self.erased_at) or (self.excluded and not self.awaits_correction)

    @property
    def is_fetched(self) -> bool:
        return self.location.startswith(("http://", "https://"))


class Capture(AppendOnly):
    """What a source said at one time."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="captures", verbose_name=_("source"))
    number = models.PositiveIntegerField(_("number"))
    text = models.TextField(_("original text"), blank=True)
    sha256 = models.CharField("SHA-256", max_length=64)
    # A document's sentences as hashes, from `sketch_of`. Erasure seals them, to recognise a copy.
    sketch = models.BinaryField(default=b"")
    # Passages and excerpts are cut from this. Empty when it equals `text`.
    extracted = models.TextField(_("text without markup"), blank=True)
    title = models.TextField(_("title"), blank=True)
    origin = models.TextField(_("origin"), blank=True)
    author = models.TextField(_("author"), blank=True)
    author_id = models.TextField(_("author's id"), blank=True, db_index=True)
    is_ours = models.BooleanField(_("our own reply"), default=False)
    method = models.TextField(_("how it was read"), blank=True)
    confirmation = models.TextField(_("how it was confirmed"), blank=True)
    truncated = models.BooleanField(_("cut short"), default=False)
    redirects = models.JSONField(_("redirects"), default=list, blank=True)
    updated_at = models.DateTimeField(_("last updated, as the source says"), null=True, blank=True)
    observed_at = models.DateTimeField(_("observed"), default=timezone.now, db_index=True)
    last_seen_at = models.DateTimeField(_("last seen"), default=timezone.now)
    erased_at = models.DateTimeField(_("erased"), null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "number"], name="capture_number_once")]
        indexes = [models.Index(fields=["sha256"], name="capture_text")]
        verbose_name = _("capture")
        verbose_name_plural = _("captures")

    def __str__(self) -> str:
        return f"{self.title or self.origin} #{self.number}"

    @property
    def readable(self) -> str:
        return self.extracted or self.text

    @property
    def is_intact(self) -> bool:
        return not self.erased_at and sha256(self.text) == self.sha256


class Passage(models.Model):
    """A searchable piece of a live document's current capture. Nothing else has passages."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="passages")
    capture = models.ForeignKey(Capture, models.CASCADE, related_name="passages")
    position = models.PositiveIntegerField()
    heading = models.TextField(blank=True)  # the headings above it, joined by " > "
    fragment = models.TextField(blank=True)  # what follows "#" in a link to it
    text = models.TextField()
    # Places in `capture.readable`. A section's are those of its text, without its heading or subsections.
    start = models.PositiveIntegerField(default=0)
    section_start = models.PositiveIntegerField(default=0)
    section_end = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField(null=True, blank=True)  # as its page or row says
    deprecation = models.TextField(blank=True)  # its page's warning

    def __str__(self) -> str:
        return self.heading or self.text[:60]

    @property
    def end(self) -> int:
        return self.start + len(self.text)
