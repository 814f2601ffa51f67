"""Knowing a document again, so that internal, withdrawn and erased stay with it.

It is known by its address, by the place that it is read from, and by its text. Any one of them is enough.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from provenance.ingest.declarations import Declaration, declare
from provenance.ingest.entries import Entry
from provenance.ingest.readings import ParsedEntry
from provenance.ingest.summary import Summary
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Capture, Source
from provenance.text.characters import sha256
from provenance.trust import TrustRules, reclassify

Read = tuple[Entry, ParsedEntry]

_KNOWN = (
    "pk", "key", "url", "identity", "location", "fingerprint", "left_out", "kind", "declared_kind",
    "withdrawn_at", "erased_at", "excluded",
)  # fmt: skip


class Recogniser:
    def __init__(self, declaration: Declaration, summary: Summary) -> None:
        self.declaration, self.summary, self.rules = declaration, summary, TrustRules()

    def sort(self, entries: list[Entry]) -> tuple[list[Entry], list[int], list[Entry]]:
        """Those to read, the ids of the unchanged, and those that stay out."""
        addresses = [address for entry in entries for address in (entry.key, *entry.aliases)]
        identities = [entry.identity for entry in entries if entry.identity]
        known = defaultdict(list)
        sources = Source.objects.filter(Q(key__in=addresses) | Q(identity__in=identities))
        for source in sources.order_by("pk").values_list(*_KNOWN, named=True):
            for name in filter(None, (source.key, source.identity)):
                known[name].append(source)
        to_read, unchanged, barred = [], [], []
        for entry in entries:
            kin = [each for name in (entry.key, entry.identity, *entry.aliases) for each in known[name]]
            if out := [each for each in kin if each.erased_at or each.excluded]:
                barred.append(entry)
                to_read += self._bar(entry, out)
                continue
            self._inherit(entry, kin)
            source = self._settle_address(entry, known[entry.key], known[entry.identity])
            entry.is_known = bool(source)
            was = source and not source.withdrawn_at and (source.key, source.location, source.fingerprint)
            if source and was == (entry.key, entry.location, entry.fingerprint):
                unchanged.append(source.pk)
                self.summary.leave_out(entry.label, source.left_out.splitlines())
            else:
                to_read.append(entry)
        return to_read, unchanged, barred

    def without_copies(self, read: list[Read]) -> list[Read]:
        """A text that is new to its source takes on what was decided about the same text elsewhere."""
        digests = {
            entry.key: {parsed.sha256, *_digests(parsed.text), *_digests(parsed.uncut)}
            for entry, parsed in read
        }
        captures = Capture.objects.filter(
            sha256__in=set().union(*digests.values()), source__role=Source.Role.DOCUMENT
        )
        restricted = Q(source__kind=Kind.INTERNAL) | Q(source__excluded=True) | ~Q(source__erased_at=None)
        originals = defaultdict(list)
        for capture in captures.filter(restricted).select_related("source").defer("text", "extracted"):
            originals[capture.sha256].append(capture.source)
        if not originals:
            return read
        own = set(captures.values_list("sha256", "source__key"))
        # Two versions of a manual share many pages, and one of them may be withdrawn alone.
        in_use = Source.objects.filter(current__in=captures, withdrawn_at=None, erased_at=None)
        public = set(in_use.exclude(kind=Kind.INTERNAL).values_list("current__sha256", flat=True))
        kept = []
        for entry, parsed in read:
            same = digests[entry.key]
            is_own = any((digest, entry.key) in own for digest in same)
            kin = [] if is_own else [each for digest in sorted(same) for each in originals[digest]]
            erased = [each for each in kin if each.erased_at]
            if erased or (kin and public.isdisjoint(same)):
                self._treat_as_copy(entry, erased or kin)
            kept += [] if erased else [(entry, parsed)]
        return kept

    def _bar(self, entry: Entry, out: list[Any]) -> list[Entry]:
        """A withdrawn file is still followed, so that restoring it brings its newest text."""
        if any(each.erased_at for each in out):
            self.summary.skip(entry.label, _("It was erased, and stays erased."))
            return []
        self.summary.skip(entry.label, _("Staff withdrew it. Restore it in the admin to use it."))
        own = next((each for each in out if entry.identity and each.location == entry.location), None)
        if not own or own.fingerprint == entry.fingerprint:
            return []
        return [replace(entry, key=own.key, url=own.url, is_known=True)]

    def _inherit(self, entry: Entry, kin: list[Any]) -> None:
        """Where a trust rule makes it internal at both addresses, that is left to the rule."""
        if any(each.declared_kind == Kind.INTERNAL for each in kin):
            entry.stays_internal = True
        elif self.declaration.was_all_internal or any(each.kind == Kind.INTERNAL for each in kin):
            entry.stays_internal |= not entry.url or self.rules.classify(entry.url).kind != Kind.INTERNAL

    def _settle_address(self, entry: Entry, holders: list[Any], former: list[Any]) -> Any:
        """A document keeps its source and history at a new address, unless another source has that."""
        source = next(iter(holders or former), None)
        if source is None or all(each.key == entry.key for each in former):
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

    def _treat_as_copy(self, entry: Entry, originals: list[Source]) -> None:
        self._inherit(entry, originals)
        if out := next((each for each in originals if each.erased_at or each.excluded), None):
            # It gets a source of its own, so that an edit does not bring it back.
            place = {"url": entry.url, "location": entry.location, "identity": entry.identity}
            source, _created = Source.objects.get_or_create(key=entry.key, defaults=place)
            entry.is_known = True
            if withdraw(source):
                reason = _("It has the same text as %s, which was erased or withdrawn by staff.")
                self.summary.skip(entry.label, reason % (out.url or out.location))
        elif entry.stays_internal and self.declaration.kind_for(entry.location, "") != Kind.INTERNAL:
            reason = _("It has the same text as %s, which is internal.")
            self.summary.copies.append((entry.label, reason % (originals[0].url or originals[0].location)))


def _digests(whole: str) -> set[str]:
    """Of the text as each system would end its lines. Of an erased text, only such a hash is left."""
    if not whole:
        return set()
    text, mark, included = whole.partition("\n\f\n")
    bare = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    spellings = (each.replace("\n", end) for each in (bare, f"{bare}\n") for end in ("\n", "\r\n"))
    return {sha256(whole), *(sha256(each + mark + included) for each in spellings)}
