"""The few passages that are worth a closer look."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from provenance.kinds import Kind
from provenance.models import Passage
from provenance.search import postings
from provenance.search.hits import Hit
from provenance.search.query import Query
from provenance.search.signals import signals

_FIRST_PASS = 40  # entries a kind
_SECOND_PASS = 8
_AT_LEAST_A_KIND = 2
_AT_MOST_A_SOURCE = 4
_BACKGROUND_PLACE = 5


@dataclass(frozen=True)
class Candidate:
    passage_id: int
    hit: Hit  # its relevance is not known yet
    signals: dict[str, float]


def by_terms(query: Query, kinds: Collection[Kind], limit: int) -> list[Candidate]:
    """The best passages by BM25. Neither one kind of source nor one long page can crowd out the rest."""
    if not query.tokens:
        return []
    limit = max(limit, _SECOND_PASS)
    entries = postings.best_entries(query.clauses(), query.tokens, kinds, max(limit, _FIRST_PASS))
    chosen: list[int] = []
    taken: Counter[int | str] = Counter()
    for entry in sorted(entries, key=lambda entry: -_promise(query, entry.tokens)):
        has_room = len(chosen) < limit or taken[entry.kind] < _AT_LEAST_A_KIND
        if has_room and taken[entry.source_id] < _AT_MOST_A_SOURCE:
            chosen.append(entry.passage_id)
            taken.update([entry.kind, entry.source_id])
    candidates = by_ids(query, chosen, kinds)
    # When many passages match a question about equally, it names a topic and none of them answers it.
    matches = sorted((each.signals["in_sentence"] for each in candidates), reverse=True)
    background = matches[_BACKGROUND_PLACE] if len(matches) > _BACKGROUND_PLACE else 0
    for each in candidates:
        each.signals["stands_out"] = each.signals["in_sentence"] - background
    return candidates


def _promise(query: Query, tokens: str) -> float:
    return query.bm25(tokens) * (1 + 0.4 * query.heading_asked(tokens)) + 0.25 * query.phrasing(tokens)


def by_ids(query: Query, passage_ids: Collection[int], kinds: Collection[Kind]) -> list[Candidate]:
    rows = Passage.objects.filter(pk__in=passage_ids, source__kind__in=kinds).values_list(
        "pk", "index_entry__terms", "capture_id", "source_id", "source__kind", "source__first_hand",
        "source__title", "heading", "source__url", "fragment", "text", "capture__last_seen_at",
        "capture__updated_at",
    )  # fmt: skip
    candidates = []
    for row in sorted(rows):
        pk, tokens, capture, source, kind, first_hand, title, heading, url, fragment, text, seen, updated = (
            row
        )
        link = f"{url.partition('#')[0]}#{fragment}" if url and fragment else url
        hit = Hit(capture, source, Kind(kind), first_hand, title, heading, link, text, 0.0, seen, updated)
        candidates.append(Candidate(pk, hit, signals(query, hit, tokens or "")))
    return candidates
