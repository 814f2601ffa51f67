"""Storing documents as captures and passages, many to a transaction."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.ingest.readers.document import Document
from provenance.ingest.readers.links import links_in
from provenance.ingest.summary import Summary
from provenance.ingest.withdrawal import withdraw
from provenance.models import Capture, Passage, Source
from provenance.passages import passage_spans
from provenance.paths import lists_changes
from provenance.runtime.bulk import insert_all
from provenance.runtime.errors import Refused
from provenance.scope import Scope
from provenance.search import vectors
from provenance.search.index import add_passages, remove_passages
from provenance.signals import source_changed
from provenance.text.characters import sha256, storable
from provenance.trust import TrustRules, reclassify

logger = logging.getLogger(__name__)

BATCH_DOCUMENTS = 500
BATCH_BYTES = 1_000_000
MAX_KEY_BYTES = 2000  # PostgreSQL cannot index much more
MAX_TITLE = 300


@dataclass
class Entry:
    """A document that was found. It is read only if its fingerprint is not the one on record."""

    key: str
    url: str
    location: str  # the file or URL that it came from
    label: str  # how a message names it
    fingerprint: str
    size: int
    read: Callable[[], Document]
    fragment: str = ""  # set when the whole document is one part of a page
    redirects: list[str] = field(default_factory=list)
    path: str = ""  # a file's place in the folder that is imported

    @property
    def is_fetched(self) -> bool:
        return self.location == self.url


class Store:
    """One run of an import: `add` each entry, then `flush`."""

    def __init__(
        self,
        summary: Summary,
        kind: str | None = None,
        started: datetime | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.summary = summary
        self.declared = declared_fields(kind, scope)
        self.started = started or timezone.now()
        self._waiting: dict[str, Entry] = {}
        self._size = 0

    def add(self, entry: Entry) -> None:
        if len(entry.key.encode()) > MAX_KEY_BYTES:
            self.summary.fail(entry.label, _("Its address is longer than %d bytes.") % MAX_KEY_BYTES)
        elif entry.key in self._waiting:
            self._repeated(entry, self._waiting[entry.key].fingerprint)
        else:
            self._waiting[entry.key] = entry
            self._size += entry.size
            if len(self._waiting) >= BATCH_DOCUMENTS or self._size >= BATCH_BYTES:
                self.flush()

    def flush(self) -> None:
        entries, self._waiting, self._size = self._waiting, {}, 0
        unchanged = self._set_aside_known(entries)
        documents = [(entry, document) for entry in entries.values() if (document := self._read(entry))]
        try:
            self._commit(unchanged, documents)
        except IntegrityError:  # another import created one of these sources first
            self._commit(unchanged, documents)

    def _repeated(self, entry: Entry, first_fingerprint: str) -> None:
        if entry.fingerprint == first_fingerprint:
            self.summary.skip(entry.label, _("It repeats an earlier document."))
        else:
            self.summary.fail(entry.label, _("An earlier document has the same URL, %s.") % entry.key)

    def _set_aside_known(self, entries: dict[str, Entry]) -> dict[int, str]:
        """Removes the entries that need no reading, and returns the unchanged ones' ids and locations."""
        unchanged = {}
        known = Source.objects.filter(key__in=entries).values_list(
            "pk", "key", "fingerprint", "checked_at", "withdrawn_at", "erased_at", "excluded", named=True
        )
        for source in known:
            entry = entries[source.key]
            if source.erased_at:
                self.summary.skip(entry.label, _("It was erased, and stays erased."))
            elif source.excluded:
                self.summary.skip(entry.label, _("Staff withdrew it. Restore it in the admin to use it."))
            elif source.checked_at == self.started:
                self._repeated(entry, source.fingerprint)
            elif source.fingerprint == entry.fingerprint and not source.withdrawn_at:
                unchanged[source.pk] = entry.location
            else:
                continue
            del entries[source.key]
        return unchanged

    def _read(self, entry: Entry) -> Document | None:
        try:
            document = entry.read()
        except Refused as refusal:
            reason = str(refusal)
        except Exception as error:  # parsers of outside formats raise anything; the other files go on
            logger.debug("Could not read %s", entry.label, exc_info=True)
            reason = _("It is damaged or not in the format that its name says (%s).") % type(error).__name__
        else:
            if not document.is_empty:
                return document
            reason = _("It holds no readable text.")
            emptied = Source.objects.filter(key=entry.key).first()
            if not (emptied and entry.is_fetched):  # an emptied file is gone; a page gone blank is a fault
                self.summary.skip(entry.label, reason)
                self.summary.gone += bool(emptied and withdraw(emptied, until_seen=True))
                return None
        self.summary.fail(entry.label, reason)
        note_failure(entry.key, reason, checked_at=self.started)
        return None

    def _commit(self, unchanged: dict[int, str], documents: list[tuple[Entry, Document]]) -> None:
        with transaction.atomic():
            locked = Source.objects.select_for_update(of=["self"]).select_related("current").order_by("pk")
            known = {each.key: each for each in locked.filter(key__in=[entry.key for entry, _d in documents])}
            seen, fresh = dict(unchanged), []
            for entry, document in documents:
                source = known.get(entry.key)
                if source and (source.erased_at or source.excluded):
                    continue
                if source and source.is_live and _says_the_same(source, entry, document):
                    seen[source.pk] = entry.location
                    Source.objects.filter(pk=source.pk).update(fingerprint=entry.fingerprint)
                else:
                    fresh.append((source or Source(key=entry.key), entry, document))
            new = sum(not source.is_live for source, _entry, _document in fresh)
            self._mark_seen(seen)
            if fresh:
                self._capture(fresh)
        self.summary.new += new
        self.summary.changed += len(fresh) - new
        self.summary.unchanged += len(seen)

    def _mark_seen(self, locations: dict[int, str]) -> None:
        if not locations:
            return
        sources = Source.objects.filter(pk__in=locations)
        mark_seen(sources, checked_at=self.started)
        for pk, location in sources.values_list("pk", "location"):
            if location != locations[pk]:
                Source.objects.filter(pk=pk).update(location=locations[pk])
        declare(sources, self.declared)

    def _capture(self, fresh: list[tuple[Source, Entry, Document]]) -> None:
        rules, now = TrustRules(), timezone.now()
        existing = [source for source, _entry, _document in fresh if source.pk]
        for source, entry, document in fresh:
            source.url, source.location, source.fingerprint = entry.url, entry.location, entry.fingerprint
            source.title, source.path = _title(document), entry.path
            source.is_changelog = lists_changes(entry.path or entry.url, source.title)
            for name, value in self.declared.items():
                setattr(source, name, value)
            rules.apply(source)
            source.checked_at, source.withdrawn_at = self.started, None
            source.last_error, source.failing_since = "", None
            source.etag = source.last_modified = ""
            if source.pk:
                source.save()
        insert_all([source for source, _entry, _document in fresh if not source.pk])
        replaced = [source for source in existing if source.current_id]
        captures = [_capture_of(source, entry, document, now) for source, entry, document in fresh]
        insert_all([capture for capture in captures if not capture.pk])
        newest = Capture.objects.filter(source=OuterRef("pk")).order_by("-number").values("pk")[:1]
        Source.objects.filter(pk__in=[each.source_id for each in captures]).update(current=Subquery(newest))
        passages = []
        for (source, entry, document), capture in zip(fresh, captures, strict=True):
            source.current = capture
            passages += _passages(source, capture, entry, document)
        with vectors.kept([source.pk for source in replaced]):
            remove_passages([source.pk for source in replaced])
            add_passages(insert_all(passages))
        for source in replaced:
            source_changed.send(Source, source=source)


def declared_fields(kind: str | None, scope: Scope | None) -> dict[str, str]:
    """What an import says of its sources. What it does not say stays as an earlier one said it."""
    scope = scope or Scope()
    fields = {"declared_kind": kind, "declared_product": scope.product, "declared_version": scope.version}
    return {name: value for name, value in fields.items() if value}


def declare(sources: QuerySet[Source], fields: dict[str, str]) -> None:
    if fields and sources.exclude(**fields).update(**fields):
        reclassify(sources)


def mark_seen(sources: QuerySet[Source], **changes: Any) -> None:
    Capture.objects.filter(pk__in=sources.values("current")).update(last_seen_at=timezone.now())
    sources.update(last_error="", failing_since=None, **changes)


def note_failure(key: str, reason: str, **changes: Any) -> None:
    """The last good capture stays in use, and its dates stay as they were."""
    since = Coalesce(F("failing_since"), Value(timezone.now()))
    Source.objects.filter(key=key, withdrawn_at=None, erased_at=None).update(
        last_error=storable(reason), failing_since=since, **changes
    )


def _title(document: Document) -> str:
    return storable(document.title[:MAX_TITLE])


def _says_the_same(source: Source, entry: Entry, document: Document) -> bool:
    capture = source.current
    if capture is None or capture.title != _title(document):
        return False
    if capture.sha256 == sha256(storable(document.original)):
        return True
    # Many servers stamp each response with a token or the time. That is no change to what the page says.
    return (
        entry.is_fetched
        and capture.readable == document.readable
        and set(source.passages.values_list("fragment", flat=True))
        == {section.fragment for section in document.sections if section.blocks}
        and links_in(capture.text, entry.url) == links_in(document.original, entry.url)
    )


def _capture_of(source: Source, entry: Entry, document: Document, now: datetime) -> Capture:
    text, readable = storable(document.original), document.readable
    previous = source.current
    if previous and (previous.text, previous.readable, previous.title) == (text, readable, source.title):
        Capture.objects.filter(pk=previous.pk).update(last_seen_at=now)  # it was gone, and is back as it was
        return previous
    return Capture(
        source=source,
        number=previous.number + 1 if previous else 1,
        text=text,
        sha256=sha256(text),
        extracted="" if readable == text else readable,
        title=source.title,
        origin=entry.url or entry.location,
        author=storable(document.author[:MAX_TITLE]),
        method=document.method,
        redirects=entry.redirects,
        updated_at=document.updated_at,
        observed_at=now,
        last_seen_at=now,
    )


def _passages(source: Source, capture: Capture, entry: Entry, document: Document) -> list[Passage]:
    pieces = [
        (section, start + first, start + last, start, end)
        for section, start, end in document.bodies
        for first, last in passage_spans(document.readable[start:end])
    ]
    return [
        Passage(
            source=source,
            capture=capture,
            position=position,
            heading=storable(" > ".join(section.headings)),
            fragment=storable(entry.fragment or section.fragment),
            text=document.readable[start:end],
            start=start,
            section_start=section_start,
            section_end=section_end,
        )
        for position, (section, start, end, section_start, section_end) in enumerate(pieces)
    ]
