"""Getting content in, and taking it out of use."""

from provenance.ingest.files import ingest_path, store_text
from provenance.ingest.summary import Summary
from provenance.ingest.terminal import ingest_showing_progress
from provenance.ingest.withdrawal import withdraw

__all__ = ["Summary", "ingest_path", "ingest_showing_progress", "store_text", "withdraw"]
