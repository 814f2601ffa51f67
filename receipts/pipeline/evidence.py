"""What search found, or a thread showed, as evidence. Ids are given once the list is complete."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from provenance.models import Capture
from provenance.search import Hit
from provenance.trust import TrustRules
from receipts.excerpts import MAX_EXCERPT, excerpt_for
from receipts.pipeline.results import Chosen
from receipts.values import Evidence


def from_hit(hit: Hit, question: str, most: int = MAX_EXCERPT) -> Evidence:
    return Evidence(
        id="",
        kind=hit.kind,
        title=hit.title,
        heading=hit.heading,
        url=hit.url,
        excerpt=excerpt_for(question, hit.text, most),
        retrieved_at=hit.retrieved_at,
        updated_at=hit.updated_at,
        relevance=hit.relevance,
        first_hand=hit.first_hand,
        capture_id=hit.capture_id,
        product=hit.product,
        version=hit.version,
    )


def numbered(groups: Sequence[Sequence[Evidence]]) -> tuple[list[Evidence], list[tuple[str, ...]]]:
    """Numbers the groups' excerpts E1, E2, …, each once. Also returns the ids in each group."""
    once: dict[tuple[int | None, str], Evidence] = {}
    for item in (item for group in groups for item in group):
        once.setdefault((item.capture_id, item.excerpt), replace(item, id=f"E{len(once) + 1}"))
    ids = [tuple(once[item.capture_id, item.excerpt].id for item in group) for group in groups]
    return list(once.values()), ids


def nearest_once(items: Iterable[Evidence]) -> list[Evidence]:
    """Best first, and each excerpt at the best relevance that any query gave it."""
    once: dict[tuple[int | None, str], Evidence] = {}
    for item in sorted(items, key=lambda item: -item.relevance):
        once.setdefault((item.capture_id, item.excerpt), item)
    return list(once.values())


def with_article(chosen: Chosen, article: Capture | None) -> Chosen:
    if article is None:
        return chosen
    item = replace(_from_article(article, chosen.query), id=f"E{len(chosen.evidence) + 1}")
    return replace(chosen, evidence=[*chosen.evidence, item])


def _from_article(article: Capture, question: str) -> Evidence:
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
