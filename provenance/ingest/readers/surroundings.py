"""What a reader may know about where its bytes came from."""

from dataclasses import dataclass

from provenance.addresses import parse_url
from provenance.runtime.errors import Refused


@dataclass
class Surroundings:
    url: str = ""
    charset: str | None = None  # as a server declared it

    def address(self, href: str) -> str:
        """Where a link leads, in full, or nothing if a reader could not follow it."""
        if href.startswith("mailto:"):
            return href
        if not self.url and "//" not in href:
            return ""
        try:
            return parse_url(href, self.url or None).href
        except Refused:
            return ""
