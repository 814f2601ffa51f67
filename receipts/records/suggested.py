"""A receipt keeps its suggestions as places in captures, and no words. They are read back from the sources as
those stand, so an erased, withdrawn, hidden or changed page needs nothing done to old receipts.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from provenance.kinds import Kind, visible_kinds
from provenance.models import Capture, Passage, Source
from provenance.text.characters import sha256
from provenance.text.deprecation import marked_heading
from receipts.models import Faq, Receipt
from receipts.records.originals import still_says
from receipts.values import Evidence, Suggestion


def as_places(suggestions: Sequence[Suggestion]) -> list[dict[str, Any]]:
    """Suggestions as a receipt stores them. One whose text is not in its capture is left out."""
    captures = Capture.objects.in_bulk([each.section.capture_id for each in suggestions])
    places = []
    for each in suggestions:
        section, capture = each.section, captures.get(each.section.capture_id)
        if capture and (start := capture.readable.find(section.excerpt)) >= 0:
            places.append(
                {
                    "source": capture.source_id,
                    "capture": capture.pk,
                    "span": [start, start + len(section.excerpt)],
                    "heading_hash": _hash(section.heading),
                    "kind": section.kind,
                    "relevance": section.relevance,
                    "may_show": each.may_show,
                }
            )
    return places


def suggested(receipt: Receipt) -> list[Suggestion]:
    """The receipt's suggestions that its audience may see now, under their original numbers."""
    if not receipt.suggestions or receipt.erased_at:
        return []
    faqs = Faq.objects.answering(receipt.purpose, receipt.audience)
    is_approved = Exists(faqs.filter(record=OuterRef("pk")))
    live = Source.objects.filter(
        Q(role=Source.Role.DOCUMENT) | is_approved,
        withdrawn_at=None,
        erased_at=None,
        kind__in=visible_kinds(receipt.audience),
    )
    sources = live.select_related("current", "faq").in_bulk(
        [place["source"] for place in receipt.suggestions]
    )
    return [
        replace(_read_back(place, source, source.current), number=number)
        for number, place in enumerate(receipt.suggestions, 1)
        if (source := sources.get(place["source"])) and source.current
    ]


def _read_back(place: dict[str, Any], source: Source, current: Capture) -> Suggestion:
    """Reads a stored place. If the section has changed or expired, only its page is suggested."""
    page = Evidence(
        id="",
        kind=Kind(source.kind),
        title=str(getattr(source, "faq", source.title or source.url)),
        url=source.url,
        excerpt="",
        retrieved_at=current.last_seen_at,
        updated_at=current.updated_at,
        first_hand=source.first_hand,
        capture_id=current.pk,
        product=source.product,
        version=source.version,
    )
    if not place["capture"]:
        return Suggestion(page)
    offered = current if place["capture"] == current.pk else Capture.objects.get(pk=place["capture"])
    excerpt = offered.readable[slice(*place["span"])]
    start = current.readable.find(excerpt)
    if not excerpt or start < 0 or not still_says(current, offered, excerpt):
        return Suggestion(page)
    passages = Passage.objects.filter(capture=current).defer("text")
    named = (each for each in passages if _hash(_heading(each, source)) == place["heading_hash"])
    if passage := min(named, key=lambda each: abs(each.start - start), default=None):
        if passage.expires_at and passage.expires_at <= timezone.now():
            return Suggestion(page)
        page = replace(page, heading=_heading(passage, source))
        if source.url and passage.fragment:
            page = replace(page, url=f"{source.url.partition('#')[0]}#{passage.fragment}")
    elif source.role == Source.Role.DOCUMENT:  # Its heading may be all that names the plan that it is about.
        return Suggestion(page)
    section = replace(page, excerpt=excerpt, relevance=place["relevance"])
    return Suggestion(section, place["may_show"] and source.kind in (place["kind"], Kind.OFFICIAL))


def _heading(passage: Passage, source: Source) -> str:
    """The heading as search gives it, with the label of a deprecated page."""
    if passage.deprecation:
        return marked_heading(passage.heading or source.title, passage.deprecation)
    return passage.heading


def _hash(heading: str) -> str:
    return sha256(heading)[:12]
