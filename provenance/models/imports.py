from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from provenance.kinds import ASSIGNABLE_KINDS


class Import(models.Model):
    """A URL or an upload that was asked for, and how its latest run went."""

    class Coverage(models.TextChoices):
        AUTO = "auto", _("Decide from the URL")
        PAGE = "page", _("This page only")
        SITE = "site", _("Every page under this URL")
        SITEMAP = "sitemap", _("The pages in this sitemap")
        GIT = "git", _("A git repository")
        UPLOAD = "upload", _("An uploaded file")

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        PAUSED = "paused", _("Paused")
        DONE = "done", _("Finished")
        FAILED = "failed", _("Failed")
        STOPPED = "stopped", _("Stopped")

    target = models.TextField(_("URL or file"), unique=True)
    scope = models.CharField(_("what to read"), max_length=16, choices=Coverage, default=Coverage.AUTO)
    prefix = models.TextField(_("crawled under"), blank=True)
    kind = models.CharField(
        _("kind given at import"),
        max_length=16,
        blank=True,
        choices=[(k.value, k.label) for k in ASSIGNABLE_KINDS],
    )
    product = models.CharField(_("product"), max_length=100, blank=True)
    version = models.CharField(_("version"), max_length=50, blank=True)
    base_url = models.TextField(_("published under"), blank=True)
    page_suffix = models.CharField(max_length=20, null=True, blank=True)  # noqa: DJ001
    excludes = models.JSONField(_("excluded"), default=list, blank=True)
    rewrites = models.JSONField(default=list, blank=True)  # pairs of a pattern and its replacement
    withdraws_missing = models.BooleanField(default=False)  # confirmed, for this run only
    ignores_noindex = models.BooleanField(default=False)  # its start page has `noindex` too
    headers = models.JSONField(default=dict, blank=True)  # a token or cookie; never shown
    upload = models.BinaryField(default=b"")  # in the database so that any worker can read it; then emptied
    state = models.CharField(_("state"), max_length=16, choices=State, default=State.WAITING)
    is_routine = models.BooleanField(default=False)  # looks for new pages; known ones keep their own schedule
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)
    summary = models.JSONField(default=dict)
    started_at = models.DateTimeField(_("started"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    due_at = models.DateTimeField(_("next run"), null=True, blank=True, db_index=True)

    class Meta:
        verbose_name = _("content import")
        verbose_name_plural = _("content imports")

    def __str__(self) -> str:
        return self.target

    @property
    def is_unfinished(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING, self.State.PAUSED)


class Place(models.Model):
    """A folder, file or URL whose kind was given. The nearest one covers all that is read from below it."""

    location = models.TextField(unique=True)
    kind = models.CharField(max_length=16)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.location


class Exclusion(models.Model):
    """The patterns that a folder, file or repository was imported without. They count from its top."""

    location = models.TextField(unique=True)
    patterns = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.location


class Lead(models.Model):
    """A URL in an import's crawl queue. An interrupted crawl goes on with those not yet visited."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="leads")
    url = models.TextField()
    is_sitemap = models.BooleanField(default=False)
    visited = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "url"], name="lead_once")]
        indexes = [models.Index(fields=["run", "visited", "id"], name="lead_next")]
        default_permissions = ()

    def __str__(self) -> str:
        return self.url
