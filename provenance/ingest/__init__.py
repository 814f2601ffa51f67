"""Getting content in, and taking it out of use."""

from provenance.ingest.files import ingest_path
from provenance.ingest.refresh import refresh_all
from provenance.ingest.runs import ImportChoices, ingest_url
from provenance.ingest.summary import Summary
from provenance.ingest.terminal import ingest_showing_progress
from provenance.ingest.websearch import discover
from provenance.ingest.withdrawal import withdraw

__all__ = [
    "ImportChoices",
    "Summary",
    "discover",
    "ingest_path",
    "ingest_showing_progress",
    "ingest_url",
    "refresh_all",
    "withdraw",
]
