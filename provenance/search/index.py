"""Keeping the search index in step with the passages."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from provenance.batches import in_batches
from provenance.models import IndexEntry, Passage
from provenance.passages import last_heading
from provenance.runtime.sql_writes import insert_all
from provenance.search.synonyms import add_abbreviations
from provenance.text.links import without_links
from provenance.text.terms import terms, words

SOURCE_SHIFT = 32
PART_END, SENTENCE_END = " / ", " . "
_SENTENCE_END = re.compile(r"\n|(?<=[.?!]) |[。？！]")
_BATCH = 2000


def add_passages(passages: Sequence[tuple[Passage, str]]) -> None:
    """Indexes saved passages, each with its `entry_text`."""
    entries = [IndexEntry(id=_entry_id(each), passage_id=each.pk, terms=text) for each, text in passages]
    insert_all(IndexEntry, entries)
    add_abbreviations([passage for passage, _text in passages])


def remove_passages(source_ids: Collection[int]) -> None:
    """Deletes these sources' passages, and with them their index entries and embeddings."""
    for batch in in_batches(source_ids, 500):
        Passage.objects.filter(source_id__in=batch).only("pk").delete()


def index_missing(**signal: Any) -> None:
    """Runs after `migrate`. A migration that changes what a term is only has to empty the index."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes("provenance")):
        return
    missing = list(Passage.objects.filter(index_entry=None).order_by("pk").values_list("pk", flat=True))
    for ids in in_batches(missing, _BATCH):
        batch = Passage.objects.filter(pk__in=ids).select_related("source")
        add_passages([(each, entry_text(each.source.title, each.heading, each.text)) for each in batch])


@lru_cache(maxsize=100_000)
def token(term: str) -> str:
    """A term's hash. An inverted index keeps deleted entries for a while, so it never gets the words."""
    return f"{crc32(term.encode()):08x}"


def heading_token(term: str) -> str:
    return token(f"#{term}")


def _entry_id(passage: Passage) -> int:
    return passage.source_id << SOURCE_SHIFT | passage.pk % (1 << SOURCE_SHIFT)


def entry_text(title: str, heading: str, text: str) -> str:
    """A passage's tokens in three parts: its own heading, the title and headings above, its sentences."""
    own = last_heading(heading or title)
    above = heading if heading.startswith(title) else f"{title} {heading}"
    body = SENTENCE_END.join(filter(None, map(_tokens, _SENTENCE_END.split(without_links(text)))))
    return PART_END.join([" ".join(map(heading_token, terms(own))), _tokens(above), body])


def _tokens(sentence: str) -> str:
    found = list(words(sentence))
    synonyms = [synonym for each in found for synonym in each.synonyms]
    return " ".join(map(token, [each.term for each in found] + synonyms))
