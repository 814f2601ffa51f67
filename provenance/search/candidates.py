"""The few passages that are worth a closer look: the best by their words, and the nearest in meaning."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils import timezone

from provenance.kinds import Kind
from provenance.models import Source
from provenance.passages import Span
from provenance.runtime import sql
from provenance.scope import Selection
from provenance.search.cosines import scaled
from provenance.search.encoders import Encoder, Unavailable, encoders_reading
from provenance.search.hits import Hit
from provenance.search.keywords import by_keywords
from provenance.search.query import Query
from provenance.search.vectors import nearest
from provenance.trust import CLASSIFIED
from provenance.unsaved import edited

_NEAREST = 24
_COLUMNS = (
    "passage.id", "passage.heading", "passage.fragment", "passage.text", "passage.start",
    "passage.section_start", "passage.section_end", "passage.capture_id", "passage.deprecation", "entry.id",
    "entry.terms", "capture.last_seen_at", "capture.updated_at", "source.id", "source.kind", "source.title",
    "source.first_hand", "source.url", "source.product", "source.version", "source.is_changelog",
)  # fmt: skip
_CANDIDATES = f"""
    SELECT {", ".join(_COLUMNS)} FROM provenance_passage passage
    JOIN provenance_source source ON source.id = passage.source_id
    JOIN provenance_capture capture ON capture.id = passage.capture_id
    LEFT JOIN provenance_indexentry entry ON entry.passage_id = passage.id
    WHERE %s AND passage.id IN %s AND (passage.expires_at IS NULL OR passage.expires_at > %s)
    ORDER BY passage.id"""


@dataclass(frozen=True, eq=False)
class Candidate:
    hit: Hit  # its relevance is not known yet
    entry: int  # its id in the index; those of one page follow one another
    span: Span
    section: Span
    is_changelog: bool
    deprecation: str
    tokens: str
    cosine: float | None  # None when the model has not read it, or cannot
    read_by: Encoder | None
    features: dict[str, float] = field(default_factory=dict)


def candidates(query: Query, selection: Selection, mask: Callable[[str], str]) -> list[Candidate]:
    by_words = by_keywords(query, selection)
    cosines: dict[int, tuple[float, Encoder]] = {}
    with suppress(Unavailable):
        for model in encoders_reading(query.text):
            found = nearest(model, _vector(model, query, mask), selection, _NEAREST, by_words)
            cosines |= {pk: (scaled(model, cosine), model) for pk, cosine in found.items()}
    return read_candidates({*by_words, *cosines}, cosines, selection)


def add_heading_cosines(query: Query, found: Sequence[Candidate], mask: Callable[[str], str]) -> None:
    """Compares the question with each heading alone, which counts for little in a long passage's vector."""
    with suppress(Unavailable):
        for model in {each.read_by for each in found if each.read_by}:
            own = [each for each in found if each.read_by is model]
            asked, headings = _vector(model, query, mask), model.queries([e.hit.own_heading for e in own])
            for each, heading in zip(own, headings, strict=True):
                each.features["heading_cosine"] = scaled(model, float(asked @ heading))


def _vector(model: Encoder, query: Query, mask: Callable[[str], str]) -> np.ndarray:
    """The question's vector. A follow-up's own words are added again, to outweigh the earlier question."""
    texts = [query.meaning, *([query.question.text] if query.subject.text else [])]
    vectors = model.queries([mask(text) for text in texts])
    vector = 2 * vectors[0] + vectors[-1]
    return vector / np.linalg.norm(vector)


def read_candidates(
    ids: Collection[int], cosines: dict[int, tuple[float, Encoder]], selection: Selection
) -> list[Candidate]:
    stored = sql.rows(_CANDIDATES, selection.condition, ids, timezone.now())
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in stored]
    unsaved = edited(Source)
    for row in rows:
        if source := unsaved.get(row["source.id"]):
            row.update({f"source.{name}": getattr(source, name) for name in CLASSIFIED})
    return [_candidate(row, *cosines.get(row["passage.id"], ())) for row in rows]


def _candidate(row: dict[str, Any], cosine: float | None = None, read_by: Encoder | None = None) -> Candidate:
    url, fragment = row["source.url"], row["passage.fragment"]
    hit = Hit(
        capture_id=row["passage.capture_id"],
        source_id=row["source.id"],
        kind=Kind(row["source.kind"]),
        first_hand=row["source.first_hand"],
        title=row["source.title"],
        heading=row["passage.heading"],
        url=f"{url.partition('#')[0]}#{fragment}" if url and fragment else url,
        text=row["passage.text"],
        relevance=0.0,
        retrieved_at=row["capture.last_seen_at"],
        updated_at=row["capture.updated_at"],
        product=row["source.product"],
        version=row["source.version"],
    )
    return Candidate(
        hit,
        entry=row["entry.id"] or 0,
        span=(row["passage.start"], row["passage.start"] + len(hit.text)),
        section=(row["passage.section_start"], row["passage.section_end"]),
        is_changelog=row["source.is_changelog"],
        deprecation=row["passage.deprecation"],
        tokens=row["entry.terms"] or "",
        cosine=cosine,
        read_by=read_by,
    )
