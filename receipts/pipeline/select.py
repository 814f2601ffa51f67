"""Choosing the evidence among what search found, or choosing none."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from provenance.kinds import OFFICIAL_KINDS, Kind
from provenance.search import Hit
from provenance.text.question_terms import read_question
from receipts.faqs import faq_evidence
from receipts.inquiry import Inquiry
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.retrieve import retrieve
from receipts.pipeline.understand import Reading
from receipts.policy.rulings import disputes
from receipts.requirements import CommunityUse, Policy
from receipts.values import Clarification, Evidence

MAX_EVIDENCE = 5
MAX_RELATED = 3
_A_TIE, _NEAR = 0.6, 0.25  # as shares of the best passage's odds
RELATED_RELEVANCE = 0.08  # below this a page shares little but a word with the question


@dataclass(frozen=True)
class Chosen:
    reading: Reading
    evidence: Sequence[Evidence] = ()  # best first
    hits: Sequence[Hit] = ()
    related_ids: Sequence[int] = ()  # of sources, when there is no evidence
    clarification: Clarification | None = None
    by_model: bool = False  # which has read the evidence


def select(
    inquiry: Inquiry, readings: Sequence[Reading], policy: Policy, mask: Callable[[str], str]
) -> Chosen:
    """By the first reading that finds something. Between several pages, the subject so far may decide."""
    tried: list[Chosen] = []
    for reading in readings:
        found = next((each for each in tried if each.evidence), None)
        if found and not (reading.subject and _leaves_it_open(found)):
            break
        chosen = _by(reading, inquiry, policy, mask)
        if found and chosen.evidence and chosen.evidence[0].capture_id in _pages(found):
            return chosen
        tried.append(chosen)
    return next((each for each in tried if each.evidence), tried[0])


def _by(reading: Reading, inquiry: Inquiry, policy: Policy, mask: Callable[[str], str]) -> Chosen:
    # A person wrote it for this very question, often because the sources fell short or disagreed.
    if approved := faq_evidence(reading.whole, policy.purpose, inquiry.audience):
        return Chosen(reading, approved)
    hits = retrieve(inquiry, reading, mask)
    if relevant := [hit for hit in hits if hit.relevance >= policy.min_relevance]:
        evidence = [from_hit(hit, reading.whole) for hit in shortlist(relevant)]
        near = [from_hit(hit, reading.whole) for hit in hits if 0 < hit.relevance < policy.min_relevance]
        return Chosen(reading, [*evidence, *_dissenters(mask(reading.whole), evidence[0], near)], hits)
    return Chosen(reading, hits=hits, related_ids=related(hits, policy))


def _dissenters(question: str, best: Evidence, near: Sequence[Evidence]) -> list[Evidence]:
    """A page that only just misses the threshold, and says otherwise, must not be settled by that."""
    rivals = [
        each for each in near if each.capture_id != best.capture_id and each.odds_against(best) >= _NEAR
    ]
    numbered = [replace(item, id=str(place)) for place, item in enumerate([best, *rivals[:2]])]
    return contradicting(question, numbered, {"0"}) if rivals else []


def contradicting(question: str, evidence: Sequence[Evidence], chosen: Collection[str]) -> list[Evidence]:
    """The rest of `evidence` that disagrees with the chosen ids. To leave it out would be to pick a side."""
    pairs = [{each.conflict.first_id, each.conflict.second_id} for each in disputes(question, evidence)]
    sides = {side for pair in pairs if not pair.isdisjoint(chosen) for side in pair}
    return [item for item in evidence if item.id in sides and item.id not in chosen]


def _leaves_it_open(found: Chosen) -> bool:
    """Several pages fit, and the question names nothing that would choose between them."""
    reading = found.reading
    return not reading.subject and len(_pages(found)) > 1 and not read_question(reading.text).names


def _pages(chosen: Chosen) -> set[int | None]:
    """Those that fit the question about equally."""
    best = chosen.evidence[0]
    return {item.capture_id for item in chosen.evidence if item.odds_against(best) >= _A_TIE}


def shortlist(hits: Sequence[Hit]) -> list[Hit]:
    """The best few, keeping a place for the best official hit and for the best of any other kind."""
    best_of_each = {hit.kind in OFFICIAL_KINDS: hit for hit in reversed(hits)}.values()
    others = [hit for hit in hits if hit not in best_of_each][: MAX_EVIDENCE - len(best_of_each)]
    return [hit for hit in hits if hit in best_of_each or hit in others]


def related(hits: Sequence[Hit], policy: Policy) -> list[int]:
    """A list of links shows no kind, so it keeps to official pages unless others may carry an answer."""
    near = (
        hit.source_id
        for hit in hits
        if hit.url
        and hit.relevance >= RELATED_RELEVANCE
        and (hit.kind != Kind.COMMUNITY or policy.community_use == CommunityUse.BASIS)
    )
    return list(dict.fromkeys(near))[:MAX_RELATED]
