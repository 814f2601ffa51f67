"""Writing a document's passages. A long one takes many transactions, so that other writers get a turn."""

import time
import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from provenance.ingest.readers.document import Document
from provenance.models import Passage, Source
from provenance.passages import passage_spans
from provenance.search import vectors
from provenance.search.index import add_passages, entry_text
from provenance.text.characters import storable

AT_ONCE = 1000
# A source has such a fingerprint until its last passage is written. After a crash it is read again.
UNFINISHED = "unfinished:"
_PAUSE_SECONDS = 0.02


class Piece(NamedTuple):
    heading: str
    fragment: str
    text: str
    start: int
    section_start: int
    section_end: int
    expires_at: datetime | None
    deprecation: str
    terms: str


def pieces_of(document: Document, title: str, fragment: str) -> list[Piece]:
    pieces = []
    for section, start, end in document.bodies:
        heading, anchor = storable(" > ".join(section.path)), storable(fragment or section.anchor)
        body = document.readable[start:end]
        standing = document.end_of(section), storable(document.deprecation)
        for first, last in passage_spans(body):
            text = body[first:last]
            terms = entry_text(title, heading, text)
            pieces.append(Piece(heading, anchor, text, start + first, start, end, *standing, terms))
    return pieces


def write(documents: Sequence[tuple[Source, Sequence[Piece]]], first_position: int = 0) -> None:
    passages, terms = [], []
    for source, pieces in documents:
        for position, piece in enumerate(pieces, first_position):
            values = piece._asdict()
            terms.append(values.pop("terms"))
            passages.append(
                Passage(source_id=source.pk, capture_id=source.current_id, position=position, **values)
            )
    add_passages(Passage.objects.bulk_create(passages), terms)


def unfinished_mark() -> str:
    return UNFINISHED + uuid.uuid4().hex


def replace_in_turns(source: Source, pieces: Sequence[Piece], fingerprint: str) -> None:
    """Stops if the source is withdrawn or erased meanwhile, or if another import takes it over."""
    ours = Source.objects.filter(
        pk=source.pk, fingerprint=source.fingerprint, withdrawn_at=None, erased_at=None
    )
    old = list(source.passages.values_list("pk", flat=True))
    with vectors.kept([source.pk]):
        for first in range(0, len(old), AT_ONCE):
            Passage.objects.filter(pk__in=old[first : first + AT_ONCE]).only("pk").delete()
            time.sleep(_PAUSE_SECONDS)
        for first in range(0, len(pieces), AT_ONCE):
            with transaction.atomic():
                if not ours.select_for_update().only("pk").first():
                    return
                write([(source, pieces[first : first + AT_ONCE])], first)
            time.sleep(_PAUSE_SECONDS)
    ours.update(fingerprint=fingerprint)
