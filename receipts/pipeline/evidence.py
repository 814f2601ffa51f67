"""What search found, or a thread showed, as evidence. Ids are given once the list is complete."""

from provenance.models import Capture
from provenance.search import Hit
from provenance.trust import TrustRules
from receipts.excerpts import excerpt_for
from receipts.values import Evidence


def from_hit(hit: Hit, question: str) -> Evidence:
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
        product=hit.product,
        version=hit.version,
    )


def from_article(article: Capture, question: str) -> Evidence:
    trust = TrustRules().classify(article.origin)
    return Evidence(
        id="",
        kind=trust.kind,
        first_hand=trust.first_hand,
        title=article.title,
        url=article.origin,
        excerpt=excerpt_for(question, article.readable),
        retrieved_at=article.last_seen_at,
        updated_at=article.updated_at,
        capture_id=article.pk,
    )
