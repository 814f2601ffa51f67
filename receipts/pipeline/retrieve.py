"""Finding the evidence for a question: from the index, or from what the caller supplied."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone

from provenance.kinds import OFFICIAL_KINDS, Kind, visible_kinds
from provenance.search import Hit, configured_searcher
from provenance.trust import TrustRules
from receipts.faqs import faq_evidence
from receipts.pipeline.excerpts import excerpt_for
from receipts.pipeline.understand import readings
from receipts.policy.requirements import Policy
from receipts.requests import Request
from receipts.values import Claim, Evidence, Turn

SEARCH_LIMIT = 8
MAX_EVIDENCE = 5


def searched_evidence(
    question: str, policy: Policy, audience: str, context: Sequence[Turn] = ()
) -> tuple[str, list[Evidence]]:
    """The reading of the question that found something, and what it found, best first."""
    kinds = visible_kinds(audience) - {Kind.FAQ}
    for reading in readings(question, context):
        # A person wrote it for this very question, often because the sources fell short or disagreed.
        approved = faq_evidence(reading.query, policy.purpose, audience)
        if approved and reading.fits(f"{approved[0].title} {approved[0].excerpt}"):
            return reading.question, approved
        relevant = [
            hit
            for hit in configured_searcher().search(reading.query, kinds=kinds, limit=SEARCH_LIMIT)
            if hit.relevance >= policy.min_relevance and reading.fits(f"{hit.title} {hit.heading} {hit.text}")
        ]
        if relevant:
            return reading.question, [_evidence_from(hit, reading.query) for hit in _shortlist(relevant)]
    return question, []


def supplied_evidence(request: Request) -> list[Evidence]:
    """The caller's candidates are taken as relevant, but only the trust rules say what kind they are."""
    rules = TrustRules()
    sought = f"{request.question} {request.draft.text if request.draft else ''}"
    evidence = []
    for candidate in request.candidates or ():
        trust = rules.classify(candidate.url)
        evidence.append(
            Evidence(
                id=candidate.id,
                kind=trust.kind,
                first_hand=trust.first_hand,
                title=candidate.title,
                url=candidate.url,
                excerpt=excerpt_for(sought, candidate.excerpt),
                retrieved_at=candidate.retrieved_at or timezone.now(),
                claim=Claim(candidate.claim.key, candidate.claim.value) if candidate.claim else None,
            )
        )
    return evidence


def numbered(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [replace(item, id=f"E{number}") for number, item in enumerate(evidence, 1)]


def _shortlist(hits: Sequence[Hit]) -> list[Hit]:
    """The best few, keeping a place for the best official hit and for the best of any other kind."""
    best_of_each = {hit.kind in OFFICIAL_KINDS: hit for hit in reversed(hits)}.values()
    others = [hit for hit in hits if hit not in best_of_each][: MAX_EVIDENCE - len(best_of_each)]
    return [hit for hit in hits if hit in best_of_each or hit in others]


def _evidence_from(hit: Hit, question: str) -> Evidence:
    return Evidence(
        id="",
        kind=hit.kind,
        title=hit.title,
        heading=hit.heading,
        url=hit.url,
        excerpt=excerpt_for(question, hit.text),
        retrieved_at=hit.retrieved_at,
        updated_at=hit.updated_at,
        relevance=hit.relevance,
        first_hand=hit.first_hand,
        capture_id=hit.capture_id,
    )
