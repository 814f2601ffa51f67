"""Finding passages that answer a question."""

from collections.abc import Collection
from typing import Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from provenance.kinds import Kind
from provenance.search.hits import Hit

__all__ = ["Hit", "Searcher", "configured_searcher"]


class Searcher(Protocol):
    def search(self, question: str, *, kinds: Collection[Kind], limit: int) -> list[Hit]:
        """The best passages of these kinds, best first. The caller applies its relevance threshold."""


def configured_searcher() -> Searcher:
    return import_string(settings.COUNTERFOIL_SEARCHER)()
