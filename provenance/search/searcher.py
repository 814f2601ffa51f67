"""The default searcher: the ingested passages, by their terms and, with the local models, by meaning."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from django.conf import settings

from provenance.kinds import Kind
from provenance.search.candidates import by_terms
from provenance.search.comparisons import with_both_sides
from provenance.search.hits import Hit
from provenance.search.query import Query
from provenance.search.relevance import Judged, judge
from provenance.search.second_look import second_look
from provenance.text.questions import read_question

_HITS_A_SOURCE = 2


class IndexSearcher:
    def search(self, question: str, *, kinds: Collection[Kind], limit: int) -> list[Hit]:
        asked = read_question(question)
        if not asked.words or not kinds:
            return []
        query = Query.of(asked)
        judged = judge(by_terms(query, kinds, limit))
        if settings.COUNTERFOIL_MODELS:
            judged = second_look(question, query, judged, kinds)
        judged = with_both_sides(question, judged, kinds)
        return [replace(each.candidate.hit, relevance=each.relevance) for each in _varied(judged, limit)]


def _varied(judged: list[Judged], limit: int) -> list[Judged]:
    """Keeps the order, the best of every kind, and room for a second source that may disagree."""
    leaders, others = [], []
    seen: Counter[int | str] = Counter()
    for place, each in enumerate(judged):
        hit = each.candidate.hit
        if not seen[hit.kind]:
            leaders.append(place)
        elif seen[hit.source_id] < _HITS_A_SOURCE:
            others.append(place)
        seen.update([hit.kind, hit.source_id])
    return [judged[place] for place in sorted((leaders + others)[:limit])]
