"""Where else the text of a document is stored, when it is erased or made internal. It changes nothing."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from django.db.models import F, Q
from django.utils.translation import gettext as _

from provenance.batches import in_batches
from provenance.kinds import Kind
from provenance.models import Capture, Source
from provenance.originals import Originals, document_captures
from provenance.text.likeness import PART_BREAK, included_in, letters_of, marks_in, sketch_of
from provenance.tombstones import opened

_AT_ONCE = 500
_COMPARED_AT_ONCE = 5000


@dataclass
class Copies:
    same: list[int] = field(default_factory=list)  # sources that say the same
    edited: list[int] = field(default_factory=list)  # sources that have most of it
    holders: list[int] = field(default_factory=list)  # captures that have it as a version, include or row


def copies_of(sources: list[int]) -> Copies:
    if not (erased := list(document_captures().filter(source__in=sources).select_related("source"))):
        return Copies()
    for each in erased:  # retention may have taken an old version already
        each.sha256, each.sketch = opened(each.sha256, each.sketch)
    others = document_captures().exclude(source__in=sources).filter(erased_at=None)
    originals = Originals(document_captures().filter(source__in=sources), Capture.objects.none())
    digests, marks = {each.sha256 for each in erased}, {tuple(marks_in(each.sketch)) for each in erased}
    texts = {letters_of(text) for each in erased for text in (each.text, each.readable)} - {""}
    readings = [_reading(each) for each in erased if each.readable]
    places = {each.source.location for each in erased} - {""}

    alike = [
        pk
        for pk, digest, sketch in others.values_list("pk", "sha256", "sketch").iterator()
        if digest in digests or tuple(marks_in(sketch)) in marks
    ]
    same, holders = set(), set()
    for batch in in_batches(alike, _AT_ONCE):
        for each in others.filter(pk__in=batch).select_related("source"):
            if each.sha256 in digests or _reading(each) in readings:
                holders.add(each.pk)
                same |= {each.source_id} if each.source.current_id == each.pk else set()

    # The erased document may be a table's row, which the captures of the whole table hold too.
    tables = Q(source__location__in=places, method__in=("csv", "excel")) & ~Q(source__path="")
    rows = [
        (letters_of(each.title), letters_of(each.text.partition("\n\n")[0])) for each in erased if each.text
    ]
    for pk, text in others.filter(tables).values_list("pk", "text").iterator():
        letters = letters_of(text)
        holders |= {pk} if any(title in letters and body in letters for title, body in rows) else set()
    # A snippet that the erased page only included is not erased from other pages that include it.
    borrowed = {PurePosixPath(name).name for each in erased for name, _text in included_in(each.text)}
    including = others.filter(text__contains=PART_BREAK).values_list("pk", "text", "source__includes")
    for pk, original, includes in including.iterator():
        files = {PurePosixPath(place).name for place, _url in includes or () if place in places}
        for name, text in included_in(original):
            file = PurePosixPath(name).name
            is_edited = file not in borrowed and originals.of_edited([sketch_of("", text)])[0]
            if file in files or letters_of(text) in texts or is_edited:
                holders.add(pk)

    newest = others.filter(source__current=F("pk")).values_list("pk", "source", "sketch")
    rest = [row for row in newest if row[0] not in holders]
    resembled = originals.of_edited([sketch for _pk, _source, sketch in rest])
    edited = [source for (_pk, source, _sketch), matches in zip(rest, resembled, strict=True) if matches]
    going = set(others.filter(source__in=same).values_list("pk", flat=True))
    return Copies(sorted(same), sorted(edited), sorted(holders - going))


def internal_ids() -> set[int]:
    return set(Source.objects.filter(kind=Kind.INTERNAL, erased_at=None).values_list("pk", flat=True))


def public_copies_notes(were_internal: set[int]) -> list[str]:
    """Names the pages in use for customers that have the text of a document which has become internal.

    They stay as they are, since the internal one may be the copy, such as a staging site.
    """
    in_use = Source.objects.filter(role=Source.Role.DOCUMENT, withdrawn_at=None, erased_at=None)
    public, closed = in_use.exclude(kind=Kind.INTERNAL), sorted(internal_ids() - were_internal)
    if not closed or not public.exists():
        return []
    found = map(copies_of, map(list, in_batches(closed, _COMPARED_AT_ONCE)))
    alike = {pk for each in found for pk in (*each.same, *each.edited)}
    rows = public.values_list("pk", "url", "location", "title").iterator()
    pages = sorted(url or location or title for pk, url, location, title in rows if pk in alike)
    note = _(
        "Customers can still be given these pages, which have all or most of a text that is now internal. "
        "To stop that, make them internal too: %s"
    )
    return [note % ", ".join(pages)] if pages else []


def _reading(capture: Capture) -> list[str]:
    """Under another title, one sentence such as "This page is coming soon" makes no copy."""
    return [capture.title * (len(marks_in(capture.sketch)) < 2), *capture.readable.split()]
