"""Running an import from its row, so that a command, a worker or the next of either can carry it on."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.addresses import canonical_url
from provenance.copies import internal_ids, public_copies_notes
from provenance.errors import Refused
from provenance.ingest.crawl import Crawl
from provenance.ingest.declarations import Declaration
from provenance.ingest.exclusions import combined
from provenance.ingest.fetching import Busy, Visitor
from provenance.ingest.files import ingest_path
from provenance.ingest.pages import PageReader
from provenance.ingest.projects.routes import checked_rewrites
from provenance.ingest.repositories import Repository, copy_files
from provenance.ingest.site_credentials import headers_for, is_same_login
from provenance.ingest.store import MAX_KEY_BYTES
from provenance.ingest.summary import Progress, Summary, no_progress
from provenance.kinds import Kind
from provenance.models import Import, Lead, Source
from provenance.runtime.jobs import Queue, claim, job, lease_end
from provenance.scope import Scope

MAX_CRAWL_HOURS = 6
TURN_SECONDS = 20  # then a worker lets other work have a turn
UPLOAD = "upload:"
RECRAWLED = (Import.Coverage.SITE, Import.Coverage.SITEMAP, Import.Coverage.GIT)
_OF_FILES = (Import.Coverage.UPLOAD, Import.Coverage.GIT)


class _TakenOver(Exception):
    """The import was stopped, or another process now runs it."""


@dataclass(frozen=True)
class ImportChoices:
    """What staff say about an import. What they leave empty stays as it was."""

    kind: str = ""
    about: Scope = field(default_factory=Scope)
    base_url: str = ""
    page_suffix: str | None = None
    exclude: Sequence[str] = ()  # added to the earlier patterns
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    rewrites: Sequence[Sequence[str]] = ()
    withdraws_missing: bool = False
    clears_excludes: bool = False

    def fields(self, run: Import) -> dict[str, Any]:
        said = {"kind": self.kind, "base_url": self.base_url, "headers": self.headers, **vars(self.about)}
        said["rewrites"] = [list(each) for each in checked_rewrites(self.rewrites)]
        given = {
            "withdraws_missing": self.withdraws_missing,
            "page_suffix": self.page_suffix,
            "excludes": combined(() if self.clears_excludes else run.excludes, self.exclude),
        }
        return {name: value for name, value in said.items() if value} | {
            name: value for name, value in given.items() if value is not None
        }


def ingest_url(
    url: str,
    *,
    crawl: bool | None = None,
    choices: ImportChoices | None = None,
    progress: Progress = no_progress,
) -> Summary:
    """Imports a page, a sitemap, a site or a git repository.

    Unless `crawl` says, a URL that ends in / or index.html is a site.
    """
    scope = {None: Import.Coverage.AUTO, True: Import.Coverage.SITE, False: Import.Coverage.PAGE}[crawl]
    choices = choices or ImportChoices()
    run = prepare_url(url, scope, choices, due_at=lease_end())
    return continue_import(run, progress)


def queue_url(url: str, scope: str, choices: ImportChoices) -> Import:
    run = prepare_url(url, scope, choices, due_at=timezone.now())
    run_import.enqueue(run.pk)
    return run


def uploads_named(name: str) -> QuerySet[Import]:
    named = Q(target=UPLOAD + name) | Q(target__endswith=f"/{name}")
    return Import.objects.filter(named, scope=Import.Coverage.UPLOAD).defer("upload").order_by("pk")


@transaction.atomic
def queue_upload(name: str, data: bytes, choices: ImportChoices, *, replaces: Import | None = None) -> Import:
    """An upload is a new document, even under a known name, unless it `replaces` an earlier one."""
    earlier = uploads_named(name).count()
    run = replaces or Import(
        target=f"{UPLOAD}{earlier + 1}/{name}" if earlier else UPLOAD + name, scope=Import.Coverage.UPLOAD
    )
    vars(run).update(choices.fields(run), upload=data)
    restart(run, due_at=timezone.now())
    run_import.enqueue(run.pk)
    return run


@transaction.atomic
def prepare_url(url: str, scope: str, choices: ImportChoices, *, due_at: datetime) -> Import:
    """An unfinished import of the same URL goes on where it was."""
    repository = Repository.parse(url)
    target, scope = (
        (str(repository), Import.Coverage.GIT) if repository else (canonical_url(url.strip()), scope)
    )
    if len(target) > MAX_KEY_BYTES:
        raise Refused(_("Its address is longer than %d bytes.") % MAX_KEY_BYTES)
    if (choices.base_url or choices.rewrites) and not repository:
        raise Refused(_("A base URL is for files. A web page is cited at the URL it was fetched from."))
    run, created = Import.objects.select_for_update().get_or_create(target=target, defaults={"scope": scope})
    fields = choices.fields(run)
    if choices.headers and not run.headers:
        fields.setdefault("kind", Kind.INTERNAL)
    if is_same_login(run.headers, choices.headers):
        fields.pop("headers", None)
    is_same = not created and scope in (Import.Coverage.AUTO, run.scope)
    is_same = is_same and all(getattr(run, name) == value for name, value in fields.items())
    if scope not in (Import.Coverage.AUTO, run.scope):
        run.scope, run.prefix = scope, ""
        run.leads.all().delete()
    vars(run).update(fields, due_at=due_at)
    if is_same and run.is_unfinished and not run.is_routine:
        run.save(update_fields=["due_at"])
    else:
        restart(run, due_at=due_at)
    return run


@transaction.atomic
def restart(run: Import, *, due_at: datetime, is_routine: bool = False, at: datetime | None = None) -> None:
    run.state, run.is_routine, run.due_at = Import.State.WAITING, is_routine, due_at
    run.started_at, run.finished_at = at or timezone.now(), None
    run.done, run.total, run.seconds, run.summary = 0, 0, 0, {}
    run.save()
    if run.scope not in _OF_FILES:
        # Pages in use are visited again even if nothing links to them now: that is how a removal is noticed.
        in_use = Source.objects.filter(withdrawn_at=None, erased_at=None).values("key")
        run.leads.exclude(url=run.target).exclude(url__in=in_use).delete()
        run.leads.update(visited=False)
        Lead.objects.get_or_create(run=run, url=run.target)


def stop(runs: QuerySet[Import]) -> None:
    """Also ends the search for new pages. The pages already stored keep being refreshed."""
    runs.update(state=Import.State.STOPPED, due_at=None, upload=b"")


@job(Queue.FETCH, rows=Import.objects.all)
def run_import(run_id: int) -> None:
    with transaction.atomic():
        if not (until := claim(Import.objects.all(), run_id)):
            return
        run = Import.objects.get(pk=run_id)
        if not run.is_unfinished:
            restart(run, due_at=until, is_routine=True)
    continue_import(run, turn_seconds=TURN_SECONDS)


def continue_import(
    run: Import, progress: Progress = no_progress, turn_seconds: float = float("inf")
) -> Summary:
    """Carries on an import whose `due_at` this process has set."""
    summary = Summary(**run.summary)
    with suppress(_TakenOver):
        _save(run, summary, state=Import.State.RUNNING, due_at=lease_end())
        were_internal = internal_ids()
        try:
            if run.scope in _OF_FILES:
                summary = _read_files(run, progress)
            elif resume_at := _crawl(run, summary, progress, turn_seconds):
                summary.notes += public_copies_notes(were_internal)
                is_paused = resume_at > timezone.now()
                _save(run, summary, due_at=resume_at, state=Import.State.PAUSED if is_paused else run.state)
                if is_paused:
                    summary.notes.append(_pause_note(resume_at))
                else:
                    run_import.enqueue(run.pk)
                return summary
        except Refused as refusal:
            summary.fail(run.target, refusal)
        if run.scope not in _OF_FILES:
            if summary.stored or run.kind == Kind.INTERNAL:
                _declaration(run).remember()
            summary.notes += public_copies_notes(were_internal)
            summary.note_overruled(None if run.kind == Kind.OFFICIAL else run.kind)
            if run.kind == Kind.OFFICIAL and Kind.COMMUNITY in summary.kinds:
                summary.notes.append(_("Only a trust rule makes a web page official. Add one with `trust`."))
        _finish(run, summary)
        return summary
    summary.notes.append(_("It was stopped, or another process has taken it over."))
    return summary


def _declaration(run: Import) -> Declaration:
    """For web pages, `official` only ends `internal`. A trust rule has to make them official."""
    # One page's kind does not cover the pages below it.
    root = f"{run.target}#" if run.scope == Import.Coverage.PAGE else run.target
    kind = Kind.COMMUNITY if run.kind == Kind.OFFICIAL else run.kind
    return Declaration(root, kind, Scope(run.product, run.version))


def _pause_note(until: datetime) -> str:
    note = _("The server asks for a pause until %s. A running server then goes on, as does importing again.")
    return note % f"{timezone.localtime(until):%Y-%m-%d %H:%M:%S %Z}"


def _crawl(run: Import, summary: Summary, progress: Progress, turn_seconds: float) -> datetime | None:
    """Returns when to go on, or None at the end."""
    began, spent = time.monotonic(), run.seconds
    login = run if run.headers else None
    reader = PageReader(Visitor(), summary, _declaration(run), run.started_at, login, run.withdraws_missing)
    crawl = Crawl(run, reader)
    try:
        while crawl.step():
            elapsed = time.monotonic() - began
            seconds = spent + elapsed
            _save(run, summary, done=crawl.done, total=len(crawl.known), seconds=seconds, due_at=lease_end())
            progress(summary, crawl.done, len(crawl.known))
            if run.seconds > MAX_CRAWL_HOURS * 3600:
                raise Refused(_("It stopped at the limit of %d hours.") % MAX_CRAWL_HOURS)
            if elapsed > turn_seconds:
                return timezone.now()
    except Busy as busy:
        return busy.until
    return None


def _read_files(run: Import, shown: Progress) -> Summary:
    saved = time.monotonic()

    def progress(summary: Summary, done: int, total: int) -> None:
        nonlocal saved
        shown(summary, done, total)
        if time.monotonic() - saved > 1:
            saved = time.monotonic()
            _save(run, Summary(), done=done, total=total, due_at=lease_end())

    summary, base_url, stored_as = Summary(), run.base_url, run.target
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        if repository := run.scope == Import.Coverage.GIT and Repository.parse(run.target):
            top = copy_files(
                repository, headers_for(repository.url, run), top, summary, lambda: progress(summary, 0, 0)
            )
            path, base_url = top / repository.folder, base_url or repository.pages_url
            stored_as = f"git:{repository.url}#{repository.branch}:/{repository.folder}".rstrip("/")
            if not path.exists() or not path.resolve().is_relative_to(top.resolve()):
                raise Refused(_("The repository has no folder %s.") % repository.folder)
        else:
            path = top / Path(run.target.removeprefix(UPLOAD)).name
            path.write_bytes(run.upload)
        summary.include(
            ingest_path(
                path,
                base_url=base_url,
                kind=run.kind,
                page_suffix=run.page_suffix,
                scope=Scope(run.product, run.version),
                exclude=run.excludes,
                clears_excludes=True,  # the row has the earlier patterns too
                rewrites=run.rewrites,
                withdraws_missing=run.withdraws_missing,
                stored_as=stored_as,
                ceiling=top,
                progress=progress,
            )
        )
    return summary


def _finish(run: Import, summary: Summary) -> None:
    now, hours = timezone.now(), settings.COUNTERFOIL_REFRESH_HOURS
    state = Import.State.FAILED if summary.is_failure else Import.State.DONE
    due_at = now + timedelta(hours=hours) if run.scope in RECRAWLED and hours > 0 else None
    # The kind is stored as a `Place` by now. A scheduled run must not give it again over staff's changes.
    once = {"kind": "" if summary.stored else run.kind, "upload": b"", "withdraws_missing": False}
    _save(run, summary, state=state, finished_at=now, due_at=due_at, **once)


def _save(run: Import, summary: Summary, **changes: Any) -> None:
    changes["summary"] = summary.for_storage()
    if not Import.objects.filter(pk=run.pk, due_at=run.due_at).update(**changes):
        raise _TakenOver
    for name, value in changes.items():
        setattr(run, name, value)
