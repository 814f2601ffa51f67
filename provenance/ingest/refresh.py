"""Fetching web sources again: each on its own schedule, or all of them now."""

import time
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from provenance.addresses import parse_url
from provenance.ingest.fetching import Busy, Visitor
from provenance.ingest.pages import PageReader
from provenance.ingest.runs import RECRAWLED, TURN_SECONDS, continue_import, restart
from provenance.ingest.summary import Progress, Summary, no_progress
from provenance.models import Import, Source
from provenance.runtime.jobs import Queue, claim, job, lease_end


def web_sources() -> QuerySet[Source]:
    fetched = Q(location__startswith="http://") | Q(location__startswith="https://")
    wanted = Q(excluded=False) | Q(awaits_correction=True)
    return Source.objects.filter(fetched, wanted, role=Source.Role.DOCUMENT, erased_at=None)


def refresh_all(progress: Progress = no_progress) -> Summary:
    """Fetches every web source once, then looks for new pages on the sites and sitemaps that are followed."""
    summary = Summary()
    # A page that moved has no next refresh; one that went missing keeps its own, as it may come back.
    sources = web_sources().exclude(
        withdrawn_at__isnull=False, due_at=None, last_error="", awaits_correction=False
    )
    urls = list(sources.order_by("pk").values_list("key", flat=True))
    visitor = Visitor()
    reader = PageReader(visitor, summary)
    for done, url in enumerate(urls, start=1):
        if not Source.objects.filter(key=url, checked_at=reader.started).exists():
            try:
                reader.visit(url)
            except Busy as busy:
                reader.fail(url, busy)
        progress(summary, done, len(urls))
    busy_sites = visitor.pauses()
    for origin, until in busy_sites.items():
        _postpone(origin, until)
    followed = Import.objects.filter(scope__in=RECRAWLED, state__in=(Import.State.DONE, Import.State.FAILED))
    for run in followed:
        if parse_url(run.target.removeprefix("git+")).origin not in busy_sites:
            restart(run, due_at=lease_end(), at=reader.started)
            summary.include(continue_import(run, progress))
    return summary


def refresh_soon(sources: QuerySet[Source]) -> list[Source]:
    """Queues those of `sources` that are fetched from the web, and returns them."""
    chosen = web_sources().filter(pk__in=sources.values("pk"))
    chosen.update(due_at=timezone.now())
    for source in chosen:
        refresh_source.enqueue(source.pk)
    return list(chosen)


@job(Queue.FETCH, rows=web_sources)
def refresh_source(source_id: int) -> None:
    """Goes on with the same site's other due pages, so that they share one robots.txt and one pace."""
    source = web_sources().filter(pk=source_id, due_at__lte=timezone.now()).first()
    if source is None:
        return
    origin, began = parse_url(source.key).origin, time.monotonic()
    visitor = Visitor()
    reader = PageReader(visitor, Summary())
    while source and time.monotonic() - began < TURN_SECONDS and claim(web_sources(), source.pk):
        try:
            reader.visit(source.key)
        except Busy:
            break
        source = _on_site(origin).filter(due_at__lte=timezone.now()).order_by("due_at").first()
    for site, until in visitor.pauses().items():
        _postpone(site, until)


def _on_site(origin: str) -> QuerySet[Source]:
    return web_sources().filter(key__startswith=f"{origin}/")


def _postpone(origin: str, until: datetime) -> None:
    _on_site(origin).filter(due_at__lt=until).update(due_at=until)
