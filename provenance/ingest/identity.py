"""Recognising a document that was imported before, so that it stays internal, withdrawn or erased.

It is recognised by its address, by the file that it is read from, or by most of its text.
"""

import os
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from provenance.ingest.declarations import Declaration, at_or_above, declare
from provenance.ingest.entries import Entry
from provenance.ingest.parsing import ParsedEntry
from provenance.ingest.summary import Summary
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Capture, Source
from provenance.originals import Originals, document_captures
from provenance.text.likeness import Sketch, digests_of, is_light_edit, marks_in
from provenance.tombstones import ErasedUnderAnotherKey, opened, with_keyed
from provenance.trust import TrustRules, reclassify

Read = tuple[Entry, ParsedEntry]

_COLUMNS = (
    "pk", "key", "url", "identity", "location", "fingerprint", "left_out", "kind", "declared_kind",
    "withdrawn_at", "erased_at", "excluded", "awaits_correction", "sheets",
)  # fmt: skip
READ_THE_CORRECTION = gettext_lazy(
    "It replaces an erased text. Read it under Sources, then restore it or erase it again."
)


class Recogniser:
    def __init__(self, declaration: Declaration, summary: Summary) -> None:
        self.declaration, self.summary, self.rules = declaration, summary, TrustRules()
        self.present: set[str] = set()  # the files of the folder that is imported, and its unopened folders

    def triage(self, entries: list[Entry]) -> tuple[list[Entry], list[int], list[Entry]]:
        """Returns the entries to read, the unchanged sources' ids, and the erased or withdrawn entries."""
        addresses = [address for entry in entries for address in (entry.key, *entry.aliases)]
        identities = [entry.identity for entry in entries if entry.identity]
        known = defaultdict(list)
        sources = Source.objects.filter(Q(key__in=addresses) | Q(identity__in=identities))
        for source in sources.order_by("pk").values_list(*_COLUMNS, named=True):
            for name in filter(None, (source.key, source.identity)):
                known[name].append(source)
        to_read, unchanged, barred = [], [], []
        for entry in entries:
            matches = [each for name in (entry.key, entry.identity, *entry.aliases) for each in known[name]]
            if out := [each for each in matches if each.erased_at or each.excluded]:
                barred.append(entry)
                to_read += self._skip_barred(entry, out)
                continue
            self._keep_internal(entry, matches)
            source = self._settle_address(entry, known[entry.key], known[entry.identity])
            was = source and not source.withdrawn_at and (source.key, source.location, source.fingerprint)
            entry.had_sheets = (source and source.sheets) or {}
            if was == (entry.key, entry.location, entry.fingerprint) and not entry.has_new_sheets:
                unchanged.append(source.pk)
                self.summary.leave_out(entry.label, source.left_out.splitlines())
            else:
                to_read.append(entry)
        return to_read, unchanged, barred

    def without_copies(self, read: list[Read]) -> list[Read]:
        """Drops copies of erased documents. A copy of an internal or withdrawn one becomes the same."""
        if not read:
            return read
        copied = self._moved_and_edited(read) | self._edited_copies(read) | self._exact_copies(read)
        for entry, _parsed in read:
            if matches := copied.get(entry.key):
                self._treat_as_copy(entry, [each for each in matches if each.is_erased] or matches)
        return [each for each in read if not any(row.is_erased for row in copied.get(each[0].key, ()))]

    def _exact_copies(self, read: list[Read]) -> dict[str, list[Any]]:
        """The restricted documents with an entry's very text, by its key. This import's own count too."""
        digests = {
            entry.key: with_keyed(
                {parsed.capture.sha256, *digests_of(parsed.capture.text), *digests_of(parsed.uncut)}
            )
            for entry, parsed in read
        }
        among = Q(sha256__in=set().union(*digests.values()))
        originals = Originals.restricted(among)
        found = {key: matches for key, same in digests.items() if (matches := originals.with_digest(same))}
        own = document_captures().filter(among, source__key__in=found).values_list("source__key", "sha256")
        for key, digest in list(own) if found else ():
            if digest in digests[key] and not any(each.is_erased for each in found.get(key, ())):
                found.pop(key, None)
        return found

    def _edited_copies(self, read: list[Read]) -> dict[str, list[Any]]:
        """The restricted documents of which an entry has most sentences, by its key."""
        known = Source.objects.filter(key__in=[entry.key for entry, _parsed in read])
        settled = known.exclude(excluded=True, current=None).values_list("key", "pk", "current__sketch")
        earlier = {key: (pk, sketch and opened("", sketch)[1]) for key, pk, sketch in settled}
        edited = [
            (entry, parsed.capture.sketch)
            for entry, parsed in read
            # Skip unchanged text, and a source that staff restored before it had any: they vouched for it.
            if entry.key not in earlier or earlier[entry.key][1] not in (None, parsed.capture.sketch)
        ]
        if edited and self.declaration.originals.lacks_a_key:
            raise ErasedUnderAnotherKey
        found = self.declaration.originals.of_edited([sketch for _entry, sketch in edited]) if edited else []
        return {
            entry.key: self._swapped_in(entry, sketch, matches, *earlier[entry.key])
            if entry.key in earlier
            else matches
            for (entry, sketch), matches in zip(edited, found, strict=True)
            if matches
        }

    def _moved_and_edited(self, read: list[Read]) -> dict[str, list[Any]]:
        """The vanished restricted documents that a new entry is a light edit of, under the same title.

        In a short text an edit may leave no sentence as it was. A title such as "Overview" is no sign.
        """
        keys = [entry.key for entry, _parsed in read]
        known = set(Source.objects.filter(key__in=keys).values_list("key", flat=True))
        found, has_vanished = defaultdict(list), cache(self._has_vanished)
        text_of = cache(_current_text)
        for entry, parsed in read:
            if entry.key not in known:
                for row in self.declaration.originals.with_title_of(parsed.capture):
                    if has_vanished(row) and is_light_edit(text_of(row.source_id), parsed.capture.readable):
                        found[entry.key].append(row)
        return found

    def _has_vanished(self, original: Any) -> bool:
        places = list(at_or_above(original.location))
        if original.withdrawn_at and not original.excluded:
            return True
        if self.present and self.declaration.root in places:
            return self.present.isdisjoint(places)
        # A place above it is a file if it was read from a zip file.
        return os.path.isabs(original.location) and not any(map(os.path.isfile, places))

    def _swapped_in(
        self, entry: Entry, sketch: Sketch, matches: list[Any], pk: int, before: Sketch
    ) -> list[Any]:
        """Returns `matches` if one was erased, or if their text has replaced most of a known page's own.

        An author who adds such a text and keeps the page's own means to publish it, so staff only get a note.
        """
        settled = {pk, *(each.source_id for each in self.declaration.originals.of_edited([before])[0])}
        matches = [each for each in matches if each.source_id not in settled]
        own = set(marks_in(before)).difference(*(marks_in(each.sketch) for each in matches))
        if 2 * len(own.intersection(marks_in(sketch))) <= len(own) or any(each.is_erased for each in matches):
            return matches
        if matches and Source.objects.filter(pk=pk, excluded=False).exclude(kind=Kind.INTERNAL).exists():
            note = _("%(page)s now gives customers most of %(original)s, which is internal or withdrawn.")
            self.summary.notes.append(
                note % {"page": entry.label, "original": matches[0].url or matches[0].location}
            )
        return []

    def _skip_barred(self, entry: Entry, out: list[Any]) -> list[Entry]:
        """Reports it as skipped. A file or a correction is still read, so a restore has its newest text."""
        if any(each.erased_at for each in out):
            reason = _("It was erased. Once it is corrected, choose Accept a corrected text under Sources.")
            self.summary.skip(entry.label, reason)
            return []
        if any(each.awaits_correction for each in out):
            self.summary.skip(entry.label, READ_THE_CORRECTION)
        else:
            self.summary.skip(entry.label, _("Staff withdrew it. Restore it in the admin to use it."))
        readable = [each for each in out if entry.identity or each.awaits_correction]
        own = next((each for each in readable if each.location == entry.location), None)
        if not own or (own.fingerprint == entry.fingerprint and not entry.has_new_sheets):
            return []
        return [replace(entry, key=own.key, url=own.url)]

    def _keep_internal(self, entry: Entry, matches: list[Any]) -> None:
        """Marks the entry internal if it was before, unless a trust rule sees to that at its new address."""
        if any(each.declared_kind == Kind.INTERNAL for each in matches):
            entry.stays_internal = True
        elif self.declaration.was_all_internal or any(each.kind == Kind.INTERNAL for each in matches):
            entry.stays_internal |= not entry.url or self.rules.classify(entry.url).kind != Kind.INTERNAL

    def _settle_address(self, entry: Entry, at_address: list[Any], of_file: list[Any]) -> Any:
        """Returns the entry's source, and moves it to the entry's address unless another source is there."""
        source = next(iter(at_address or of_file), None)
        if source is None or all(each.key == entry.key for each in of_file):
            return source
        one = Source.objects.filter(pk=source.pk)
        try:
            with transaction.atomic():
                if entry.stays_internal:
                    declare(one, declared_kind=Kind.INTERNAL)
                one.update(key=entry.key, url=entry.url, identity=entry.identity)
                Source.objects.filter(identity=entry.identity).exclude(pk=source.pk).update(identity="")
                self.summary.widened += reclassify(one)
        except IntegrityError:  # another import has just taken the address
            return None
        self.summary.moved += 1
        return source

    def _treat_as_copy(self, entry: Entry, originals: list[Any]) -> None:
        self._keep_internal(entry, originals)
        if out := next((each for each in originals if each.is_erased or each.excluded), None):
            # It gets a source of its own, so that an edit does not bring it back.
            place = {"url": entry.url, "location": entry.location, "identity": entry.identity}
            source, _created = Source.objects.get_or_create(key=entry.key, defaults=place)
            if out.is_erased and not source.excluded and source.current and source.current.erased_at:
                # Staff already expect a correction, so the next import may bring one.
                self.summary.skip(
                    entry.label, _("It has a text that was erased. Edit it, and import it again.")
                )
            elif withdraw(source):
                reason = _("It has all or most of the text of %s, which was erased or withdrawn by staff.")
                self.summary.skip(entry.label, reason % (out.url or out.location))
        elif entry.stays_internal and self.declaration.kind_for(entry.location, "") != Kind.INTERNAL:
            reason = _("It has all or most of the text of %s, which is internal.")
            self.summary.copies.append((entry.label, reason % (originals[0].url or originals[0].location)))


def _current_text(source_id: int) -> str:
    capture = Capture.objects.filter(source=source_id, source__current=F("pk")).first()
    return capture.readable if capture else ""
