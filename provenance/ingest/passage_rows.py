"""Writing a document's passages. A long one takes many transactions, so that other writers get a turn."""

import time
import uuid
from collections.abc import Sequence
from typing import NamedTuple, cast

from django.db import transaction

from provenance.batches import in_batches
from provenance.ingest.readers.document import Document
from provenance.models import Passage, Source
from provenance.passages import passage_spans
from provenance.runtime.sql_writes import insert_all
from provenance.search import vectors
from provenance.search.index import add_passages, entry_text
from provenance.text.characters import storable

AT_ONCE = 1000
# A source has such a fingerprint until its last passage is written. After a crash it is read again.
UNFINISHED = "unfinished:"
_PAUSE_SECONDS = 0.02


class Piece(NamedTuple):
    """An unsaved passage and its terms, which are worked out before the write lock is taken."""

    passage: Passage
    terms: str


def pieces_of(document: Document, title: str, fragment: str) -> list[Piece]:
    pieces: list[Piece] = []
    for section, start, end in document.bodies:
        body = document.readable[start:end]
        for first, last in passage_spans(body):
            passage = Passage(
                position=len(pieces),
                heading=storable(" > ".join(section.path)),
                fragment=storable(fragment or section.anchor),
                text=body[first:last],
                start=start + first,
                section_start=start,
                section_end=end,
                expires_at=document.end_of(section),
                deprecation=storable(document.deprecation),
            )
            pieces.append(Piece(passage, entry_text(title, passage.heading, passage.text)))
    return pieces


def write(documents: Sequence[tuple[Source, Sequence[Piece]]]) -> None:
    for source, pieces in documents:
        for passage, _terms in pieces:
            passage.source_id, passage.capture_id = source.pk, cast(int, source.current_id)
    written = [piece for _source, pieces in documents for piece in pieces]
    insert_all(Passage, [piece.passage for piece in written])
    add_passages(written)


def unfinished_mark() -> str:
    return UNFINISHED + uuid.uuid4().hex


def replace_in_turns(source: Source, pieces: Sequence[Piece], fingerprint: str) -> None:
    """Replaces a long document's passages in several transactions.

    It stops if the source is withdrawn or erased meanwhile, or if another import takes it over.
    """
    ours = Source.objects.filter(
        pk=source.pk, fingerprint=source.fingerprint, withdrawn_at=None, erased_at=None
    )
    old = list(source.passages.values_list("pk", flat=True))
    with vectors.kept([source.pk]):
        for ids in in_batches(old, AT_ONCE):
            Passage.objects.filter(pk__in=ids).only("pk").delete()
            time.sleep(_PAUSE_SECONDS)
        for batch in in_batches(pieces, AT_ONCE):
            with transaction.atomic():
                if not ours.select_for_update().only("pk").first():
                    return
                write([(source, batch)])
            time.sleep(_PAUSE_SECONDS)
    ours.update(fingerprint=fingerprint)
