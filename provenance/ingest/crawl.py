"""Visiting an import's URLs (`Lead` rows): one page, a sitemap's pages, or every page under a prefix."""

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, host_of, parse_url
from provenance.errors import Refused
from provenance.ingest.exclusions import exclusion_note, verdicts
from provenance.ingest.pages import PageReader, Visit, stored_visit
from provenance.ingest.readers.sitemaps import Sitemap
from provenance.ingest.store import MAX_KEY_BYTES
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Import, Lead, Source

_INDEX = re.compile(r"/(?:index(?:\.[\w-]+){1,2})?$", re.I)
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|json|xml|rss|atom|map|woff2?|ttf|mp[34]|webm|mov"
    r"|zip|t?gz|bz2|xz|tar|7z|epub|exe|msi|dmg|deb|rpm|apk|jar|whl|iso)(?:\?|$)|/_sources/",
    re.I,
)


class Crawl:
    def __init__(self, run: Import, reader: PageReader) -> None:
        self.run, self.reader, self.summary = run, reader, reader.summary
        self.leads = Lead.objects.filter(run=run)
        self.known = set(self.leads.values_list("url", flat=True))
        self.done = self.leads.filter(visited=True).count()

    def step(self) -> bool:
        """Visits the next lead, or returns False if none is left."""
        lead = self.leads.filter(visited=False).order_by("pk").first()
        if lead is None:
            return False
        is_start = lead.url == self.run.target
        visit = (
            (None if is_start else self._excluded(lead.url))
            or self._recent(lead.url)
            or self.reader.visit(
                lead.url,
                may_be_sitemap=is_start or lead.is_sitemap,
                accepts=lambda url: is_start or url.startswith(self.run.prefix),
            )
        )
        with transaction.atomic():
            if is_start and visit.url:
                self._settle_scope(visit)
            if visit.sitemap:
                self._add(self._listed(visit.sitemap, visit.url), is_sitemap=visit.sitemap.is_index)
            elif self.run.scope == Import.Coverage.SITE and self.run.prefix:
                links = [link for link in visit.links if link.startswith(self.run.prefix)]
                self._add(link for link in links if not _NOT_A_PAGE.search(link))
            self.leads.filter(pk=lead.pk).update(visited=True)
        self.done += 1
        return True

    @cached_property
    def _excluding(self) -> list[Import]:
        """This import and the crawls that have patterns, the narrowest first."""
        crawls = Import.objects.exclude(prefix="").exclude(excludes=[]).exclude(pk=self.run.pk)
        return sorted([self.run, *crawls], key=lambda run: -len(run.prefix))

    @cached_property
    def _internal_imports(self) -> list[Import]:
        targets = [place.removesuffix("#") for place in self.reader.declaration.internal_places]
        return list(Import.objects.filter(target__in=targets).only("target", "prefix"))

    def _internal_around(self, url: str) -> list[str]:
        """Where the internal imports that cover it start. There are none if this one would publish it."""
        starts = [
            run.prefix or run.target
            for run in self._internal_imports
            if url == run.target or (run.prefix and url.startswith(run.prefix))
        ]
        declared = Source.objects.filter(key=url).values_list("declared_kind", flat=True)
        is_internal = (
            starts and self.reader.declaration.kind_for(url, declared.first() or "") == Kind.INTERNAL
        )
        return starts if is_internal else []

    def _excluded_by(self, url: str) -> Import | None:
        internal = self._internal_around(url)
        for run in self._excluding:
            if run is self.run or url.startswith(run.prefix):
                below = [start for start in internal if len(start) > len(run.prefix)]
                for_staff = [name for start in below for name in _names(start, run)]
                found = verdicts(run.excludes, _names(url, run), for_staff)
                if found - {None}:
                    return run if True in found else None
        return None

    def _excluded(self, url: str) -> Visit | None:
        """Skips an excluded URL."""
        if not (run := self._excluded_by(url)):
            return None
        self.summary.skip(url, exclusion_note(run.target))
        if source := Source.objects.filter(key=url, withdrawn_at=None, erased_at=None).first():
            self.summary.gone += withdraw(source, until_seen=True)
            Source.objects.filter(pk=source.pk).update(due_at=None, last_error="")
        return Visit()

    def _recent(self, url: str) -> Visit | None:
        """The stored page, if this run has fetched it already or it is not due for a refresh."""
        source = Source.objects.filter(key=url, checked_at__isnull=False).first()
        if source is not None and source.checked_at == self.run.started_at:
            return stored_visit(source)
        if source is None or not source.is_live or not source.is_fetched:
            return None
        if self.run.is_routine and (source.due_at is None or source.due_at > timezone.now()):
            self.summary.unchanged += 1
            return stored_visit(source)
        return None

    def _settle_scope(self, visit: Visit) -> None:
        run = self.run
        if visit.sitemap:
            run.scope = Import.Coverage.SITEMAP
        elif run.scope == Import.Coverage.AUTO:
            is_index = visit.html and (_INDEX.search(run.target) or visit.url == f"{run.target}/")
            run.scope = Import.Coverage.SITE if is_index else Import.Coverage.PAGE
        if run.scope == Import.Coverage.SITE:
            if _site(visit.url) == _site(run.target):
                asked = parse_url(visit.url).origin + parse_url(_folder(run.target)).pathname
                run.prefix = asked if f"{visit.url}/".startswith(asked) else _folder(visit.url)
            else:
                self._note(_("It redirects to another site, %s. Import that URL to crawl it.") % visit.url)
        Import.objects.filter(pk=run.pk).update(scope=run.scope, prefix=run.prefix)

    def _listed(self, sitemap: Sitemap, base: str) -> Iterable[str]:
        for listed in sitemap.urls:
            try:
                url = canonical_url(listed, base)
            except Refused as refusal:
                self.summary.fail(listed[:200], refusal)
                continue
            if _site(url) in (_site(base), _site(self.run.target)):
                yield url
            else:
                self.summary.skip(url, _("It is not on the sitemap's own site."))

    def _add(self, urls: Iterable[str], *, is_sitemap: bool = False) -> None:
        limit = settings.COUNTERFOIL_CRAWL_MAX_PAGES + (self.run.scope == Import.Coverage.SITEMAP)
        new = []
        for url in urls:
            if url in self.known or len(url) > MAX_KEY_BYTES:
                continue
            if len(self.known) >= limit:
                reason = _("It stopped at the limit of %d pages. COUNTERFOIL_CRAWL_MAX_PAGES raises it.")
                self._note(reason % settings.COUNTERFOIL_CRAWL_MAX_PAGES)
                break
            self.known.add(url)
            new.append(Lead(run=self.run, url=url, is_sitemap=is_sitemap))
        Lead.objects.bulk_create(new, ignore_conflicts=True)

    def _note(self, note: str) -> None:
        if note not in self.summary.notes:
            self.summary.notes.append(note)


def _names(url: str, run: Import) -> list[str]:
    """Patterns match a URL's whole path, or the part below their crawl's start."""
    paths = (parse_url(url).pathname[1:], url.removeprefix(run.prefix or url))
    return [unquote(path) for path in paths if path]


def _site(url: str) -> str:
    return host_of(parse_url(url)).removeprefix("www.")


def _folder(url: str) -> str:
    """`/docs/`, for each of `/docs/`, `/docs` and `/docs/intro.html`."""
    above, _slash, name = url.partition("?")[0].rpartition("/")
    return f"{above}/" if not name or re.search(r"\.[a-z]\w+$", name, re.I) else f"{above}/{name}/"
