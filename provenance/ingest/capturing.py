"""Turning a batch of parsed entries into sources, captures and passages, inside the store's transaction."""

from datetime import datetime

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from provenance.ingest import passage_rows
from provenance.ingest.declarations import Declaration
from provenance.ingest.entries import Entry, is_read_as_today
from provenance.ingest.linked_sheets import PROVISIONAL
from provenance.ingest.parsing import ParsedEntry
from provenance.ingest.readers.page_links import links_in
from provenance.kinds import Kind
from provenance.models import Capture, Source
from provenance.runtime.sql_writes import insert_all
from provenance.search import vectors
from provenance.search.index import remove_passages
from provenance.signals import source_changed
from provenance.trust import TrustRules


def capture_all(
    fresh: list[tuple[Source, Entry, ParsedEntry]], declaration: Declaration, started: datetime
) -> list[tuple[Source, ParsedEntry]]:
    """Returns the long documents, whose passages are written later, outside this transaction."""
    rules, now = TrustRules(), timezone.now()
    changed = []
    short_documents, long_documents, replaced = [], [], []
    for source, entry, parsed in fresh:
        previous, kind, was_withdrawn = source.current, source.kind, source.withdrawn_at
        is_restyled = _is_restyled(source, parsed.capture)
        _describe(source, entry, parsed, declaration)
        source.checked_at = started
        rules.apply(source)
        if source.excluded:  # its text is kept for a restore, and not searched
            source.save()
            continue
        # The same original, read by a better reader, is no change to the source.
        is_edited = previous and (is_restyled or previous.sha256 != parsed.capture.sha256)
        if is_edited or (previous and (was_withdrawn or source.kind != kind)):
            changed.append(source)
        if len(parsed.pieces) > passage_rows.AT_ONCE:
            source.fingerprint = passage_rows.unfinished_mark()
            long_documents.append((source, parsed))
        else:
            short_documents.append((source, parsed.pieces))
            replaced += [source.pk] if source.pk else []
        if source.pk:
            source.save()
    insert_all(Source, [source for source, _entry, _parsed in fresh if not source.pk])
    captured = [
        (source, parsed.capture) for source, _entry, parsed in fresh if _is_new(source, parsed.capture, now)
    ]
    for source, capture in captured:
        capture.source_id, capture.number = source.pk, source.current.number + 1 if source.current else 1
        capture.observed_at = capture.last_seen_at = now
    insert_all(Capture, [capture for _source, capture in captured])
    newest = Capture.objects.filter(source=OuterRef("pk")).order_by("-number").values("pk")[:1]
    Source.objects.filter(pk__in=[source.pk for source, _new in captured]).update(current=Subquery(newest))
    for source, capture in captured:
        source.current = capture
    with vectors.kept(replaced):
        remove_passages(replaced)
        passage_rows.write(short_documents)
    for source in changed:
        source_changed.send(Source, source=source)
    return long_documents


def _is_restyled(source: Source, read: Capture) -> bool:
    """Whether the same reader now finds other text on a page with style sheets."""
    is_same_reader = not source.fingerprint or is_read_as_today(source.fingerprint.removeprefix(PROVISIONAL))
    return bool(
        source.sheets and source.current and is_same_reader and source.current.readable != read.readable
    )


def _describe(source: Source, entry: Entry, parsed: ParsedEntry, declaration: Declaration) -> None:
    vars(source).update(parsed.fields, **declaration.scope_fields)
    declared = Kind.INTERNAL if entry.stays_internal else source.declared_kind
    source.declared_kind = declaration.kind_for(entry.location, declared)
    source.url, source.location, source.title = entry.url, entry.location, parsed.capture.title
    source.withdrawn_at, source.failing_since = source.withdrawn_at if source.excluded else None, None
    source.last_error = source.etag = source.last_modified = ""


def says_the_same(source: Source, entry: Entry, parsed: ParsedEntry) -> bool:
    """Whether the current capture and its passages can stay as they are."""
    capture, url = source.current, entry.url
    if capture is None or source.fingerprint.startswith(passage_rows.UNFINISHED):
        return False
    if (capture.title, capture.readable) != (parsed.capture.title, parsed.capture.readable):
        return False
    stored = set(source.passages.values_list("fragment", "expires_at"))
    if stored != {(each.fragment, each.expires_at) for each, _terms in parsed.pieces}:
        return False
    # Many servers stamp each response with a token or the time. That is no change to what the page says.
    return capture.sha256 == parsed.capture.sha256 or (
        entry.is_fetched and links_in(capture.text, url) == links_in(parsed.capture.text, url)
    )


def _is_new(source: Source, read: Capture, now: datetime) -> bool:
    """If it is not, the source was gone and is back as it was, and its capture is noted as seen again."""
    previous = source.current
    if previous and (previous.text, previous.readable, previous.title) == (
        read.text,
        read.readable,
        read.title,
    ):
        Capture.objects.filter(pk=previous.pk).update(last_seen_at=now)
        return False
    return True
