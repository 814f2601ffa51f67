"""Storing documents as captures and passages, many to a transaction."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.ingest import passage_rows
from provenance.ingest.entries import Entry
from provenance.ingest.readers.document import Document, LeftOut
from provenance.ingest.readers.links import links_in
from provenance.ingest.summary import Summary
from provenance.ingest.withdrawal import withdraw
from provenance.models import Capture, Source
from provenance.paths import lists_changes
from provenance.runtime.bulk import insert_all, new_row
from provenance.runtime.errors import Refused
from provenance.scope import Scope
from provenance.search import vectors
from provenance.search.index import remove_passages
from provenance.signals import source_changed
from provenance.text.characters import sha256, storable
from provenance.trust import TrustRules, reclassify

logger = logging.getLogger(__name__)

BATCH_DOCUMENTS = 500
BATCH_BYTES = 1_000_000
MAX_KEY_BYTES = 2000  # PostgreSQL cannot index much more
MAX_TITLE = 300
_KNOWN = ("pk", "key", "fingerprint", "location", "left_out", "withdrawn_at", "erased_at", "excluded")


@dataclass(slots=True)
class _Reading:
    """All that can be worked out before the write lock is taken."""

    entry: Entry
    document: Document
    text: str
    sha256: str
    title: str
    pieces: list[passage_rows.Piece]
    fields: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        entry = self.entry
        self.fields = {
            # Its own bytes cannot vouch for a page that draws on other files.
            "fingerprint": "" if self.document.draws_on_others else entry.fingerprint,
            "path": entry.path,
            "is_changelog": lists_changes(entry.path or entry.url, self.title),
            "left_out": storable("\n".join(dict.fromkeys(self.document.left_out))),
        }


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
        self.found: dict[str, str] = {}  # fingerprints by key
        self._waiting: dict[str, Entry] = {}
        self._size = 0

    def add(self, entry: Entry) -> None:
        if len(entry.key.encode()) > MAX_KEY_BYTES:
            self.summary.fail(entry.label, _("Its address is longer than %d bytes.") % MAX_KEY_BYTES)
        elif entry.key not in self.found:
            self.found[entry.key], self._waiting[entry.key] = entry.fingerprint, entry
            self._size += entry.size
            if len(self._waiting) >= BATCH_DOCUMENTS or self._size >= BATCH_BYTES:
                self.flush()
        elif self.found[entry.key] == entry.fingerprint:
            self.summary.skip(entry.label, _("It repeats an earlier document."))
        else:
            self.summary.fail(entry.label, _("An earlier document has the same URL, %s.") % entry.key)

    def flush(self) -> None:
        entries, self._waiting, self._size = self._waiting, {}, 0
        _follow_moves(entries)
        unchanged = self._set_aside_known(entries)
        readings = [reading for entry in entries.values() if (reading := self._read(entry))]
        try:
            long_ones = self._commit(unchanged, readings)
        except IntegrityError:  # another import created one of these sources first
            long_ones = self._commit(unchanged, readings)
        for source, reading in long_ones:
            passage_rows.replace_in_turns(source, reading.pieces, reading.fields["fingerprint"])

    def _set_aside_known(self, entries: dict[str, Entry]) -> list[int]:
        """Removes the entries that need no reading, and returns the unchanged ones' ids."""
        unchanged = []
        for source in Source.objects.filter(key__in=entries).values_list(*_KNOWN, named=True):
            entry = entries[source.key]
            if source.erased_at:
                self.summary.skip(entry.label, _("It was erased, and stays erased."))
            elif source.excluded:
                self.summary.skip(entry.label, _("Staff withdrew it. Restore it in the admin to use it."))
            elif (
                source.fingerprint == entry.fingerprint
                and source.location == entry.location
                and not source.withdrawn_at
            ):
                unchanged.append(source.pk)
                self.summary.leave_out(entry.label, source.left_out.splitlines())
            else:
                continue
            del entries[source.key]
        return unchanged

    def _read(self, entry: Entry) -> _Reading | None:
        try:
            document = entry.read()
            self.summary.leave_out(entry.label, document.left_out)
            if document.is_empty:
                raise LeftOut(_("It holds no readable text."))
            text, title = storable(document.original), storable(document.title[:MAX_TITLE])
            return _Reading(
                entry, document, text, sha256(text), title, passage_rows.pieces_of(document, entry.fragment)
            )
        except LeftOut as cause:
            reason = str(cause)
            known = Source.objects.filter(key=entry.key).first()
            if not (known and entry.is_fetched):  # an emptied file is gone; a page gone blank is a fault
                self.summary.skip(entry.label, reason)
                self.summary.gone += bool(known and withdraw(known, until_seen=True))
                return None
        except Refused as refusal:
            reason = str(refusal)
        except Exception as error:  # parsers of outside formats raise anything; the other files go on
            logger.debug("Could not read %s", entry.label, exc_info=True)
            reason = _("It is damaged or not in the format that its name says (%s).") % type(error).__name__
        self.summary.fail(entry.label, reason)
        note_failure(entry.key, reason, checked_at=self.started)
        return None

    def _commit(self, unchanged: list[int], readings: list[_Reading]) -> list[tuple[Source, _Reading]]:
        """Returns the documents whose passages are still to be written."""
        with transaction.atomic():
            locked = Source.objects.select_for_update(of=["self"]).select_related("current").order_by("pk")
            known = {each.key: each for each in locked.filter(key__in=[each.entry.key for each in readings])}
            seen, fresh = list(unchanged), []
            for reading in readings:
                source = known.get(reading.entry.key)
                if source and (source.erased_at or source.excluded):
                    continue
                if source and source.is_live and _says_the_same(source, reading):
                    seen.append(source.pk)
                    one = Source.objects.filter(pk=source.pk)
                    one.update(location=reading.entry.location, **reading.fields)
                    if source.path != reading.entry.path:
                        reclassify(one)
                else:
                    fresh.append((source or new_row(Source, key=reading.entry.key), reading))
            new = sum(not source.is_live for source, _reading in fresh)
            kinds: Counter[str] = Counter()
            if seen:
                sources = Source.objects.filter(pk__in=seen)
                mark_seen(sources, checked_at=self.started)
                declare(sources, self.declared)
                kinds.update(sources.values_list("kind", flat=True))
            long_ones = self._capture(fresh) if fresh else []
        self.summary.count_kinds(kinds + Counter(str(source.kind) for source, _reading in fresh))
        self.summary.new += new
        self.summary.changed += len(fresh) - new
        self.summary.unchanged += len(seen)
        return long_ones

    def _capture(self, fresh: list[tuple[Source, _Reading]]) -> list[tuple[Source, _Reading]]:
        rules, now = TrustRules(), timezone.now()
        changed = []
        short, long_ones, replaced = [], [], []
        for source, reading in fresh:
            previous, kind = source.current if source.current_id else None, source.kind
            was_withdrawn = source.withdrawn_at
            self._describe(source, reading, rules)
            # The same original, read by a better reader, is no change to the source.
            if previous and (was_withdrawn or previous.sha256 != reading.sha256 or source.kind != kind):
                changed.append(source)
            if len(reading.pieces) > passage_rows.AT_ONCE:
                source.fingerprint = passage_rows.unfinished_mark()
                long_ones.append((source, reading))
            else:
                short.append((source, reading.pieces))
                replaced += [source.pk] if source.pk else []
            if source.pk:
                source.save()
        insert_all([source for source, _reading in fresh if not source.pk])
        captures = [_capture_of(source, reading, now) for source, reading in fresh]
        insert_all([capture for capture in captures if not capture.pk])
        newest = Capture.objects.filter(source=OuterRef("pk")).order_by("-number").values("pk")[:1]
        Source.objects.filter(pk__in=[each.source_id for each in captures]).update(current=Subquery(newest))
        for (source, _reading), capture in zip(fresh, captures, strict=True):
            source.current_id = capture.pk
            Source.current.field.set_cached_value(source, capture)
        with vectors.kept(replaced):
            remove_passages(replaced)
            passage_rows.write(short)
        for source in changed:
            source_changed.send(Source, source=source)
        return long_ones

    def _describe(self, source: Source, reading: _Reading, rules: TrustRules) -> None:
        vars(source).update(reading.fields, **self.declared)
        source.url, source.location, source.title = reading.entry.url, reading.entry.location, reading.title
        source.checked_at, source.withdrawn_at, source.failing_since = self.started, None, None
        source.last_error = source.etag = source.last_modified = ""
        rules.apply(source)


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


def _follow_moves(entries: dict[str, Entry]) -> None:
    """A file whose address is corrected stays the same source, with its history and what staff decided."""
    moved = {entry.former_key: entry for entry in entries.values() if entry.former_key}
    for pk, key, location in Source.objects.filter(key__in=moved).values_list("pk", "key", "location"):
        entry = moved[key]
        if location == entry.location and not Source.objects.filter(key=entry.key).exists():
            Source.objects.filter(pk=pk).update(key=entry.key, url=entry.url)
            reclassify(Source.objects.filter(pk=pk))


def _says_the_same(source: Source, reading: _Reading) -> bool:
    capture, document, url = source.current, reading.document, reading.entry.url
    if capture is None or source.fingerprint.startswith(passage_rows.UNFINISHED):
        return False
    if (capture.title, capture.readable) != (reading.title, document.readable):
        return False
    if set(source.passages.values_list("fragment", flat=True)) != {each.fragment for each in reading.pieces}:
        return False
    # Many servers stamp each response with a token or the time. That is no change to what the page says.
    return capture.sha256 == reading.sha256 or (
        reading.entry.is_fetched and links_in(capture.text, url) == links_in(document.original, url)
    )


def _capture_of(source: Source, reading: _Reading, now: datetime) -> Capture:
    entry, document, text, readable = reading.entry, reading.document, reading.text, reading.document.readable
    previous = source.current if source.current_id else None
    if previous and (previous.text, previous.readable, previous.title) == (text, readable, source.title):
        Capture.objects.filter(pk=previous.pk).update(last_seen_at=now)  # it was gone, and is back as it was
        return previous
    return new_row(
        Capture,
        source_id=source.pk,
        number=previous.number + 1 if previous else 1,
        text=text,
        sha256=reading.sha256,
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
