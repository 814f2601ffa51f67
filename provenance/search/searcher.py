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
from provenance.search.relevance import Judged, judge, own_language_first
from provenance.search.second_look import second_look
from provenance.text.questions import closing_question, read_question

_HITS_A_SOURCE = 2
_WITHOUT_CONTEXT = 0.5  # in log-odds


class IndexSearcher:
    def search(self, question: str, *, kinds: Collection[Kind], limit: int) -> list[Hit]:
        judged = _judged(question, kinds, limit)
        # People often tell their situation first, in words that no page needs to have.
        if not _passes(judged) and (closing := closing_question(question)):
            alone = [Judged(each, odds - _WITHOUT_CONTEXT) for each, odds in _judged(closing, kinds, limit)]
            judged = alone if _passes(alone) else judged
        return [replace(each.candidate.hit, relevance=each.relevance) for each in _varied(judged, limit)]


def _judged(question: str, kinds: Collection[Kind], limit: int) -> list[Judged]:
    asked = read_question(question)
    if not asked.words or not kinds:
        return []
    query = Query.of(asked)
    judged = judge(by_terms(query, kinds, limit))
    if settings.COUNTERFOIL_MODELS:
        judged = second_look(question, query, judged, kinds)
    return with_both_sides(question, own_language_first(judged), kinds)


def _passes(judged: list[Judged]) -> bool:
    return bool(judged) and judged[0].log_odds >= 0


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
