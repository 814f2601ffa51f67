"""Fetching URLs that come from users and pages. Nothing else in Counterfoil opens such a URL."""

from provenance.ingest.fetching.safe import Fetched
from provenance.ingest.fetching.visitor import Busy, Disallowed, ServerFailing, Visitor

__all__ = ["Busy", "Disallowed", "Fetched", "ServerFailing", "Visitor"]
