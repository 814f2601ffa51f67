"""Putting one reading of a question to the searcher."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from provenance.kinds import Kind, visible_kinds
from provenance.runtime.errors import Refused
from provenance.search import Hit, configured_searcher
from receipts.inquiry import Inquiry
from receipts.pipeline.understand import Reading

SEARCH_LIMIT = 12


def retrieve(inquiry: Inquiry, reading: Reading, mask: Callable[[str], str]) -> list[Hit]:
    """A searcher is told only what it asks for. Unless it masks for itself, it gets masked text."""
    search: Callable[..., list[Hit]] = configured_searcher().search
    takes = signature(search).parameters
    if inquiry.scope and "scope" not in takes:
        raise Refused("The searcher in COUNTERFOIL_SEARCHER cannot keep to a product or a version.")
    optional: dict[str, Any] = {"scope": inquiry.scope, "subject": reading.subject, "mask": mask}
    text = reading.text if "subject" in takes else reading.whole
    if "mask" not in takes:
        text, optional["subject"] = mask(text), mask(reading.subject)
    return search(
        text,
        kinds=visible_kinds(inquiry.audience) - {Kind.FAQ},
        limit=SEARCH_LIMIT,
        **{name: value for name, value in optional.items() if name in takes},
    )
