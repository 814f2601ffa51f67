"""Putting a reading's queries to what staff have taught, and to the searcher."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any

from provenance.errors import Refused
from provenance.kinds import Kind, visible_kinds
from provenance.search import Hit, configured_searcher
from receipts.inquiry import Inquiry
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.results import Found, Query, Question, Reading
from receipts.teaching.matching import matches

SEARCH_LIMIT = 12


def unsplit_if_taught(inquiry: Inquiry, reading: Reading, mask: Callable[[str], str]) -> Reading:
    """A message that staff have answered as it stands is neither taken apart nor read as a follow-up."""
    is_changed = len(reading.questions) > 1 or any(query.subject for query in reading.queries)
    if is_changed and any(each.is_certain for each in matches(inquiry, inquiry.question, mask)):
        return replace(reading, questions=[Question(inquiry.question, [Query(inquiry.question)])])
    return reading


def search(inquiry: Inquiry, query: Query, mask: Callable[[str], str]) -> Found:
    taught = matches(inquiry, query.whole, mask, query.subject)
    best = taught[0] if taught else None
    if best and best.is_certain and best.hit.kind == Kind.FAQ:
        # A person wrote it for this very question, often because the sources fell short or disagreed.
        return Found(faq=from_hit(best.hit, query.whole))
    hits = retrieve(inquiry, query, mask)
    if best and best.is_certain:
        return Found([best.hit, *(hit for hit in hits if not _overlaps(hit, best.hit))])
    # Not for a follow-up, which is always near the FAQ that answered the question before it.
    is_contested = bool(
        best and best.is_strong and hits and not _overlaps(hits[0], best.hit) and not query.subject
    )
    return Found(
        hits, likely_faqs=[from_hit(each.hit, query.whole) for each in taught], is_contested=is_contested
    )


def _overlaps(one: Hit, other: Hit) -> bool:
    return one.capture_id == other.capture_id and (one.heading == other.heading or one.text in other.text)


def retrieve(inquiry: Inquiry, query: Query, mask: Callable[[str], str]) -> list[Hit]:
    """Passes a searcher only the options in its signature. One that takes no `mask` gets masked text."""
    search: Callable[..., list[Hit]] = configured_searcher().search
    takes = signature(search).parameters
    if inquiry.scope and "scope" not in takes:
        raise Refused("The searcher in COUNTERFOIL_SEARCHER cannot keep to a product or a version.")
    optional: dict[str, Any] = {"scope": inquiry.scope, "subject": query.subject, "mask": mask}
    text = query.text if "subject" in takes else query.whole
    if "mask" not in takes:
        text, optional["subject"] = mask(text), mask(query.subject)
    return search(
        text,
        kinds=visible_kinds(inquiry.audience) - {Kind.FAQ},
        limit=SEARCH_LIMIT,
        **{name: value for name, value in optional.items() if name in takes},
    )
