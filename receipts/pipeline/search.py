"""Putting a reading's queries to the FAQs and to the searcher."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

from provenance.kinds import Kind, visible_kinds
from provenance.runtime.errors import Refused
from provenance.search import Hit, configured_searcher
from receipts.faqs import faq_evidence
from receipts.inquiry import Inquiry
from receipts.pipeline.results import Found, Query

SEARCH_LIMIT = 12


def search(inquiry: Inquiry, queries: Sequence[Query], mask: Callable[[str], str]) -> dict[Query, Found]:
    found = {}
    for query in queries:
        # A person wrote it for this very question, often because the sources fell short or disagreed.
        faqs = faq_evidence(query.whole, inquiry.purpose, inquiry.audience)
        found[query] = Found(faq=faqs[0]) if faqs else Found(retrieve(inquiry, query, mask))
    return found


def retrieve(inquiry: Inquiry, query: Query, mask: Callable[[str], str]) -> list[Hit]:
    """A searcher is told only what it asks for. Unless it masks for itself, it gets masked text."""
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
