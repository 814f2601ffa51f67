"""Keeping the search index in step with the passages."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice
from zlib import crc32

from provenance.models import IndexEntry, Passage
from provenance.runtime.bulk import insert_all
from provenance.text.terms import terms

SOURCE_SHIFT = 32
HEADING_END = " / "


def add_passages(passages: Sequence[Passage]) -> None:
    """Indexes saved passages under their source's title, their heading and their text."""
    insert_all(
        [IndexEntry(id=_entry_id(each), passage_id=each.pk, terms=_entry_text(each)) for each in passages]
    )


def remove_passages(source_ids: Collection[int]) -> None:
    """Deletes these sources' passages, and with them their index entries and embeddings."""
    remaining = iter(source_ids)
    while batch := list(islice(remaining, 500)):
        Passage.objects.filter(source_id__in=batch).only("pk").delete()


def _entry_id(passage: Passage) -> int:
    return passage.source_id << SOURCE_SHIFT | passage.pk % (1 << SOURCE_SHIFT)


def _entry_text(passage: Passage) -> str:
    """The passage's own heading comes first and apart, because it says most about the passage."""
    outer, _, own = (passage.heading or passage.source.title).rpartition(" > ")
    rest = f"{passage.source.title}\n{outer}\n{passage.text}"
    return HEADING_END.join(" ".join(map(token, terms(text))) for text in (own, rest))


@lru_cache(maxsize=100_000)
def token(term: str) -> str:
    """An inverted index drops deleted entries only in its own time, so it is never given the words."""
    return f"{crc32(term.encode()):08x}"
