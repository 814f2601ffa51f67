"""Choosing the evidence by the purpose's relevance threshold, or choosing none."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import merge

from django.utils import timezone

from provenance.kinds import OFFICIAL_KINDS
from provenance.search import Hit
from provenance.search.hits import ONLY_OFFERED
from provenance.text.question_terms import read_question
from receipts.drafters.special_cases import special_case
from receipts.pipeline.evidence import from_hit, nearest_once, numbered
from receipts.pipeline.results import Chosen, Found, Query, Question, Reading
from receipts.policy.requirements import Policy, evidence_blockers
from receipts.statements.conflicts import texts_in_conflict
from receipts.teaching.matching import LIKELY, MOST_LIKELY
from receipts.values import Evidence, Part

MAX_EVIDENCE = 5
_NEAR = 0.25  # as a share of the best passage's odds
# Many passages name two things without relating them, so a question about a pair needs a higher relevance.
_PAIR, _ENOUGH_FOR_A_PAIR = re.compile(r"\bbetween .+ and |[^ぁ-ゖ]と[^ぁ-ゖ、。]+の", re.IGNORECASE), 0.6


def choose(reading: Reading, search: Callable[[Query], Found], policy: Policy) -> Chosen:
    each = [_for_one(question, search, policy) for question in reading.questions]
    answered = [one for one in each if not evidence_blockers(policy, one.evidence, timezone.now())]
    if len(each) == 1 or not answered:
        chosen = max(each, key=lambda one: bool(one.evidence))
        chosen = replace(chosen, evidence=numbered([chosen.evidence])[0])
    else:
        evidence, ids = numbered([one.evidence if one in answered else () for one in each])
        parts = [Part(one.as_written, own) for one, own in zip(reading.questions, ids, strict=True)]
        query = " ".join(part.question for part in parts if part.evidence_ids)
        chosen = Chosen(query, evidence, parts, hits=[hit for one in each for hit in one.hits])
    return replace(chosen, conflicts=texts_in_conflict(chosen.query, chosen.evidence))


def _for_one(question: Question, search: Callable[[Query], Found], policy: Policy) -> Chosen:
    """Takes the first query that finds evidence. If none does, all their hits are kept for suggestions."""
    likeliest, *others = question.queries
    first = _by_threshold(likeliest.whole, search(likeliest), policy)
    if first.evidence:
        return first
    tried = {likeliest: first} | {each: _by_threshold(each.whole, search(each), policy) for each in others}
    alone = next((query for query in tried if not query.subject), None)
    # If it can stand alone, a passage continues the subject only with both that and the question's words.
    meant = {
        query: [hit for hit in each.hits if not (alone and query.subject) or hit.relevance > ONLY_OFFERED]
        for query, each in tried.items()
    }
    continuing: set[int] = set()
    for query, chosen in tried.items():
        if chosen.evidence and (not continuing or chosen.evidence[0].capture_id in continuing):
            return chosen
        if chosen.evidence:
            break
        continuing |= {hit.capture_id for hit in meant[query] if query.subject}
    hits = list(merge(*meant.values(), key=lambda hit: -hit.relevance))
    likely_faqs = nearest_once(faq for each in tried.values() for faq in each.likely_faqs)[:MOST_LIKELY]
    return Chosen((alone or question.queries[0]).whole, hits=hits, likely_faqs=likely_faqs)


def _by_threshold(query: str, found: Found, policy: Policy) -> Chosen:
    if found.faq:
        return Chosen(query, [found.faq])
    hits = [hit for hit in found.hits if not hit.in_doubt]
    relevant = [hit for hit in hits if hit.relevance >= policy.min_relevance]
    needed = _ENOUGH_FOR_A_PAIR if _PAIR.search(query) else 0
    if _yields_to_faqs(found, relevant, policy) or not relevant or relevant[0].relevance < needed:
        return Chosen(query, hits=found.hits, likely_faqs=found.likely_faqs)
    evidence = [from_hit(hit, query) for hit in _shortlist(relevant)]
    near = [from_hit(hit, query) for hit in hits if 0 < hit.relevance < policy.min_relevance]
    further = [*_dissenters(query, evidence[0], near), *_exceptions(query, evidence[0], near)]
    return Chosen(query, [*evidence, *further], hits=found.hits)


def _exceptions(query: str, best: Evidence, near: Sequence[Evidence]) -> list[Evidence]:
    said = f"{best.title}\n{best.heading}\n{best.excerpt}"
    own = (each for each in near if each.capture_id == best.capture_id)
    return [each for each in own if special_case(read_question(query), said, each.excerpt)][:1]


def _dissenters(query: str, best: Evidence, near: Sequence[Evidence]) -> list[Evidence]:
    """Pages that only just miss the threshold and disagree. The threshold must not settle a conflict."""
    rivals = [
        each for each in near if each.capture_id != best.capture_id and each.odds_against(best) >= _NEAR
    ]
    return [each for each in rivals[:2] if texts_in_conflict(query, numbered([[best, each]])[0])]


def _yields_to_faqs(found: Found, relevant: Sequence[Hit], policy: Policy) -> bool:
    """Whether to offer FAQs in place of the hits: one is very near, or is likely and no hit could answer."""
    is_futile = policy.official_required and not any(hit.kind in OFFICIAL_KINDS for hit in relevant)
    is_likely = any(each.is_official and each.relevance >= LIKELY for each in found.likely_faqs)
    return found.is_contested or (is_futile and is_likely)


def _shortlist(hits: Sequence[Hit]) -> list[Hit]:
    """The best few, keeping a place for the best official hit and for the best of any other kind."""
    best_of_each = {hit.kind in OFFICIAL_KINDS: hit for hit in reversed(hits)}.values()
    others = [hit for hit in hits if hit not in best_of_each][: MAX_EVIDENCE - len(best_of_each)]
    return [hit for hit in hits if hit in best_of_each or hit in others]
