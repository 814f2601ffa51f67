"""Storing documents as captures and passages, many to a transaction."""

from collections import Counter, deque
from concurrent.futures import Future
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.ingest import passage_rows
from provenance.ingest.capturing import capture_all, says_the_same
from provenance.ingest.declarations import Declaration, declare
from provenance.ingest.entries import Entry
from provenance.ingest.identity import READ_THE_CORRECTION, Read, Recogniser
from provenance.ingest.parsing import ParsedEntry, ReaderPool, Unread
from provenance.ingest.summary import Summary
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Capture, Source
from provenance.text.characters import storable
from provenance.tombstones import ErasedUnderAnotherKey
from provenance.trust import reclassify

BATCH_DOCUMENTS = 500
BATCH_BYTES = 1_000_000
MAX_KEY_BYTES = 2000  # PostgreSQL cannot index much more


class Store:
    """One run of an import: `add` each entry, then `flush`."""

    def __init__(
        self,
        summary: Summary,
        declaration: Declaration,
        started: datetime | None = None,
        readers: ReaderPool | None = None,
    ) -> None:
        self.summary, self.declaration = summary, declaration
        self.started = started or timezone.now()
        self.found: dict[str, str] = {}  # fingerprints by key
        self.unread: set[str] = set()  # locations that failed; nothing under them counts as missing
        self.passed_over: set[str] = set()  # locations that are there, and are left out on purpose
        self.recogniser = Recogniser(declaration, summary)
        self._readers = readers or ReaderPool()
        self._batches: deque[tuple[list[int], list[Entry], Future[list[ParsedEntry | Unread]]]] = deque()
        self._waiting: list[Entry] = []
        self._size = 0

    def add(self, entry: Entry) -> None:
        if len(entry.key.encode()) > MAX_KEY_BYTES:
            self.summary.fail(entry.label, _("Its address is longer than %d bytes.") % MAX_KEY_BYTES)
        elif entry.key not in self.found:
            self.found[entry.key] = entry.fingerprint
            self._waiting.append(entry)
            self._size += entry.size
            if len(self._waiting) >= BATCH_DOCUMENTS or self._size >= BATCH_BYTES:
                self._read_and_store(self._readers.processes)
        elif self.found[entry.key] == entry.fingerprint:
            self.summary.skip(entry.label, _("It repeats an earlier document."))
        else:
            self.summary.fail(entry.label, _("An earlier document has the same URL, %s.") % entry.key)

    def refuse_as_private(self, label: str, reason: object, location: str, key: str = "") -> None:
        """Fails a file of personal data, and withdraws every source that was imported from it before."""
        self.summary.fail(label, reason)
        in_use = Source.objects.filter(Q(key=key) | Q(location=location), withdrawn_at=None, erased_at=None)
        self.summary.gone += sum(withdraw(source, until_seen=True) for source in in_use)

    def flush(self) -> None:
        self._read_and_store(0)

    def _read_and_store(self, may_wait: int) -> None:
        """Gives the waiting entries to the readers, and stores all but the newest `may_wait` batches."""
        entries, self._waiting, self._size = self._waiting, [], 0
        to_read, unchanged, barred = self.recogniser.triage(entries)
        for entry in barred:  # so that a second source of the same file is withdrawn as missing
            self.found.pop(entry.key, None)
            self.passed_over.add(entry.location)
        self._batches.append((unchanged, to_read, self._readers.submit(to_read)))
        while len(self._batches) > may_wait:
            unchanged, batch, outcomes = self._batches.popleft()
            read = []
            for entry, outcome in zip(batch, outcomes.result(), strict=True):
                if isinstance(outcome, Unread):
                    self._note_unread(entry, outcome)
                else:
                    self.summary.leave_out(entry.label, outcome.fields["left_out"].splitlines())
                    read.append((entry, outcome))
            read = self._without_copies(read)
            try:
                long_documents = self._commit(unchanged, read)
            except IntegrityError:  # another import created one of these sources first
                long_documents = self._commit(unchanged, read)
            for source, parsed in long_documents:
                passage_rows.replace_in_turns(source, parsed.pieces, parsed.fields["fingerprint"])

    def _without_copies(self, read: list[Read]) -> list[Read]:
        try:
            return self.recogniser.without_copies(read)
        except ErasedUnderAnotherKey as refusal:
            for entry, _parsed in read:
                self.summary.fail(entry.label, refusal)
                note_failure(entry.key, str(refusal), checked_at=self.started)
            return []

    def _note_unread(self, entry: Entry, unread: Unread) -> None:
        known = Source.objects.filter(key=entry.key).first()
        if unread.is_private:
            self.refuse_as_private(entry.label, unread.reason, entry.location, entry.key)
        # A file that is now empty counts as removed, but a web page that is now blank is a failure.
        elif unread.is_fault or (known and entry.is_fetched and unread.is_blank):
            self.summary.fail(entry.label, unread.reason)
            note_failure(entry.key, unread.reason, checked_at=self.started)
        else:
            self.summary.skip(entry.label, unread.reason)
            if unread.is_blank:  # it counts among the missing
                self.found.pop(entry.key, None)
            elif known:
                self.summary.gone += withdraw(known, until_seen=True)

    def _commit(self, unchanged: list[int], read: list[Read]) -> list[tuple[Source, ParsedEntry]]:
        """Returns the documents whose passages are still to be written."""
        with transaction.atomic():
            locked = Source.objects.select_for_update(of=["self"]).select_related("current").order_by("pk")
            known = {each.key: each for each in locked.filter(key__in=[entry.key for entry, _parsed in read])}
            seen, fresh, held = list(unchanged), [], []
            for entry, parsed in read:
                source = known.get(entry.key)
                if source and source.erased_at:
                    continue
                if source and source.awaits_correction and not source.excluded:
                    withdraw(source)  # only a person can tell whether the edit took the secret out
                    held.append(entry)
                if source and source.is_live and says_the_same(source, entry, parsed):
                    seen.append(source.pk)
                    one = Source.objects.filter(pk=source.pk)
                    one.update(location=entry.location, **parsed.fields)
                    if entry.stays_internal:
                        declare(one, declared_kind=Kind.INTERNAL)
                    if (source.path, source.location) != (entry.path, entry.location):
                        reclassify(one)
                else:
                    fresh.append((source or Source(key=entry.key), entry, parsed))
            counted = [source for source, _entry, _parsed in fresh if not source.excluded]
            new = sum(not source.is_live for source in counted)
            internal = [source for source in counted if source.kind == Kind.INTERNAL]
            kinds: Counter[str] = Counter()
            widened = 0
            if seen:
                sources = Source.objects.filter(pk__in=seen)
                mark_seen(sources, checked_at=self.started)
                widened = self.declaration.apply(sources)
                kinds.update(sources.values_list("kind", flat=True))
            long_documents = capture_all(fresh, self.declaration, self.started) if fresh else []
        for entry in held:
            self.summary.skip(entry.label, READ_THE_CORRECTION)
        self.summary.widened += widened + sum(source.kind != Kind.INTERNAL for source in internal)
        self.summary.count_kinds(kinds + Counter(str(source.kind) for source in counted))
        self.summary.new += new
        self.summary.changed += len(counted) - new
        self.summary.unchanged += len(seen)
        return long_documents


def mark_seen(sources: QuerySet[Source], **changes: Any) -> None:
    # Sources before captures, as erasure locks them.
    sources.update(last_error="", failing_since=None, **changes)
    Capture.objects.filter(pk__in=sources.values("current")).update(last_seen_at=timezone.now())


def note_failure(key: str, reason: str, **changes: Any) -> None:
    """The last good capture stays in use, and its dates stay as they were."""
    since = Coalesce(F("failing_since"), Value(timezone.now()))
    Source.objects.filter(key=key, withdrawn_at=None, erased_at=None).update(
        last_error=storable(reason), failing_since=since, **changes
    )
