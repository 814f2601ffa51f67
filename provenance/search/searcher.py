"""The default searcher: the ingested passages, by their words and their meaning."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from provenance.kinds import Kind
from provenance.passages import Span
from provenance.runtime.sql import rows
from provenance.scope import Scope, narrow
from provenance.search.candidates import Candidate, add_heading_cosines, candidates
from provenance.search.encoders import Unavailable, passage_text
from provenance.search.features import add_features
from provenance.search.hits import Hit
from provenance.search.near_misses import is_in_doubt, is_near_miss
from provenance.search.query import Query
from provenance.search.relevance import WEIGHTS, Judged, judge, tier_of
from provenance.search.replacements import current_first
from provenance.search.rerank import reranker_for
from provenance.search.synonyms import other_names, spelt_out
from provenance.search.windows import window

_HITS_A_SOURCE = 4
_SHORTLIST, _RERANKED = 16, 10


class IndexSearcher:
    def search(
        self,
        question: str,
        *,
        kinds: Collection[Kind],
        limit: int,
        scope: Scope | None = None,
        subject: str = "",
        mask: Callable[[str], str] = str,
    ) -> list[Hit]:
        """`subject` is what a follow-up continues. `mask` is applied to all that a model is given."""
        query, found = find_candidates(question, kinds, scope or Scope(), subject, mask)
        hits = _best(query, found, limit, mask)
        warnings = {each.hit.source_id: each.deprecation for each in found if each.deprecation}
        if any(hit.source_id in warnings for hit in hits):
            _texts, selection = narrow([question, subject], kinds, scope or Scope())
            return current_first(query, hits, warnings, selection)
        return hits


def _best(query: Query, found: list[Candidate], limit: int, mask: Callable[[str], str]) -> list[Hit]:
    misses = [each for each in found if is_near_miss(query, each)]
    if not (fitting := [each for each in found if each not in misses]):
        return [each.hit for each in misses[:limit]]
    tier = tier_of(fitting)
    judged = judge(query, shortlist(query, fitting, tier, mask), tier)
    if chosen := reranked(mask(query.meaning), judged):
        judged = judge(query, chosen, "reranked")
    return _widened(_varied(judged, limit, _HITS_A_SOURCE))


def find_candidates(
    question: str, kinds: Collection[Kind], scope: Scope, subject: str, mask: Callable[[str], str]
) -> tuple[Query, list[Candidate]]:
    (question, subject), selection = narrow([question, subject], kinds, scope)
    query = Query.of(question, subject, other_names(f"{subject} {question}", kinds))
    found = candidates(query, selection, mask) if query.terms and kinds else []
    if initials := spelt_out(query.unknown_words, [each.hit.text for each in found]):
        query = Query.of(question, subject, {**query.other_names, **initials})
        found = candidates(query, selection, mask)
    if found:
        add_features(query, found)
    return query, found


def shortlist(
    query: Query, found: Sequence[Candidate], tier: str, mask: Callable[[str], str]
) -> list[Candidate]:
    """The best few, with the features that would cost too much for all."""
    best = [each.candidate for each in _varied(judge(query, found, tier), _SHORTLIST, _SHORTLIST // 2)]
    if "heading_cosine" in WEIGHTS[tier]["rank"]:
        add_heading_cosines(query, best, mask)
    for each in best:
        each.features["in_doubt"] = is_in_doubt(query, each)
    return best


def reranked(question: str, judged: Sequence[Judged]) -> list[Candidate]:
    """The best few, each with the reranker's score. Empty when no reranker applies."""
    chosen = [each.candidate for each in _varied(judged, _RERANKED, _RERANKED // 2)]
    texts = [passage_text(each.hit.title, each.hit.heading, each.hit.text) for each in chosen]
    if (model := reranker_for(question, texts[:1])) is None:
        return []
    try:
        scores = model.log_odds(question, texts)
    except Unavailable:
        return []
    for each, score in zip(chosen, scores, strict=True):
        each.features["reranker"] = score / 10
    return chosen


def _varied(judged: Sequence[Judged], limit: int, most_a_source: int) -> list[Judged]:
    """Cuts the list in order, keeping the best of each kind and language and only a few of one source."""
    leaders, others = [], []
    seen: Counter[object] = Counter()
    for place, each in enumerate(judged):
        hit = each.candidate.hit
        group = hit.kind, each.candidate.features["other_language"]
        if not seen[group]:
            leaders.append(place)
        elif seen[hit.source_id] < most_a_source:
            others.append(place)
        seen.update([group, hit.source_id])
    return [judged[place] for place in sorted((leaders + others)[:limit])]


@dataclass
class _Stretch:
    judged: Judged
    text: str
    span: Span = (0, 0)  # empty for a passage that does not stand word for word on its page

    def holds(self, other: Candidate) -> bool:
        is_same_page = other.hit.capture_id == self.judged.candidate.hit.capture_id
        return is_same_page and self.span[0] <= other.span[0] and other.span[1] <= self.span[1]

    @property
    def hit(self) -> Hit:
        own = self.judged
        return replace(own.candidate.hit, text=self.text, relevance=own.relevance, in_doubt=own.in_doubt)


def _widened(judged: Sequence[Judged]) -> list[Hit]:
    """Widens each hit to the blocks around it, and leaves out any that a better hit now holds."""
    wanted = {each.candidate.hit.capture_id for each in judged}
    captures = rows("SELECT id, extracted, text FROM provenance_capture WHERE id IN %s", wanted)
    pages = {pk: extracted or text for pk, extracted, text in captures}
    taken: list[_Stretch] = []
    for each in judged:
        hit, (start, end) = each.candidate.hit, each.candidate.span
        if around := next((stretch for stretch in taken if stretch.holds(each.candidate)), None):
            around.judged = around.judged.widened_over(each)
        elif (page := pages.get(hit.capture_id, ""))[start:end] == hit.text:
            start, end = window(page, (start, end), each.candidate.section)
            taken.append(_Stretch(each, page[start:end], (start, end)))
        else:
            taken.append(_Stretch(each, hit.text))
    return [stretch.hit for stretch in taken]
