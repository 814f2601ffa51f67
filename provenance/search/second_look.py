"""What the local models add, only where the terms leave doubt: reranking, and then a search by meaning."""

from collections.abc import Collection
from dataclasses import replace

from provenance.kinds import OFFICIAL_KINDS, Kind
from provenance.scope import Selection
from provenance.search import vectors
from provenance.search.candidates import Candidate, by_ids
from provenance.search.encoders import encoder, passage_text
from provenance.search.query import Query
from provenance.search.relevance import Judged, weigh
from provenance.search.rerank import reranker

# Log-odds from the terms alone: above the first no model is asked, and below the second it could not help.
_SURE, _HOPELESS = 3.0, -2.5
_MOST_RERANKED = 3
_MOST_BY_MEANING = 2
_LEAST_COSINE = 0.35


def second_look(question: str, query: Query, judged: list[Judged], kinds: Collection[Kind]) -> list[Judged]:
    if reranker() is None:
        return judged
    results = settled(judged) + [
        Judged(each, weigh("reranked", each.signals)) for each in reranked(question, judged)
    ]
    if not any(each.log_odds >= 0 and each.candidate.hit.kind in OFFICIAL_KINDS for each in results):
        results += [
            Judged(each, weigh("meaning", each.signals)) for each in by_meaning(question, query, kinds)
        ]
    best: dict[int, Judged] = {}
    for each in sorted(results, key=lambda each: -each.log_odds):
        best.setdefault(each.candidate.passage_id, each)
    return list(best.values())


def reranked(question: str, judged: list[Judged]) -> list[Candidate]:
    """The first few doubtful candidates, and the first of each kind, with the reranker's view of them."""
    sure = settled(judged)
    doubtful = [each for each in judged if each not in sure and each.log_odds > _HOPELESS]
    leaders = {each.candidate.hit.kind: each for each in reversed(doubtful)}.values()
    return [
        _with_reranker(question, each.candidate, terms=each.log_odds)
        for place, each in enumerate(doubtful)
        if place < _MOST_RERANKED or each in leaders
    ]


def by_meaning(question: str, query: Query, kinds: Collection[Kind]) -> list[Candidate]:
    if (model := encoder()) is None:
        return []
    cosines = vectors.nearest(model.queries([question])[0], Selection(frozenset(kinds)), _MOST_BY_MEANING)
    return [
        _with_reranker(question, each, cosine=cosines[each.passage_id])
        for each in by_ids(query, [pk for pk, cosine in cosines.items() if cosine >= _LEAST_COSINE], kinds)
    ]


def settled(judged: list[Judged]) -> list[Judged]:
    """The candidates of the kinds whose best one needs no second look."""
    sure = {each.candidate.hit.kind for each in judged if each.log_odds >= _SURE}
    return [each for each in judged if each.candidate.hit.kind in sure]


def _with_reranker(question: str, candidate: Candidate, **signals: float) -> Candidate:
    hit = candidate.hit
    model = reranker()
    score = model.log_odds(question, [passage_text(hit.title, hit.heading, hit.text)])[0] if model else 0
    return replace(candidate, signals={**candidate.signals, **signals, "reranker": score})
