"""Finding passages that answer a question."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from provenance.kinds import Kind


@dataclass(frozen=True)
class Hit:
    capture_id: int
    source_id: int
    kind: Kind
    first_hand: bool
    title: str
    heading: str
    url: str  # opens the passage's section; empty for a file that is not published
    text: str
    relevance: float  # 0 to 1, comparable between questions and between corpora
    retrieved_at: datetime
    updated_at: datetime | None = None


class Searcher(Protocol):
    def search(self, question: str, *, kinds: Collection[Kind], limit: int) -> list[Hit]:
        """The best passages of these kinds, best first. The caller applies its relevance threshold."""


def searcher() -> Searcher:
    return import_string(settings.COUNTERFOIL_SEARCHER)()
