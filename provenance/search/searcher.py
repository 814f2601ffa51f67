from collections.abc import Collection
from math import log

from provenance.kinds import Kind
from provenance.models import Passage
from provenance.search import postings
from provenance.search.hits import Hit
from provenance.search.index import token
from provenance.text.questions import read_question
from provenance.text.terms import terms


class IndexSearcher:
    """Searches the ingested passages."""

    def search(self, question: str, *, kinds: Collection[Kind], limit: int) -> list[Hit]:
        asked = read_question(question).weights
        if not asked or not kinds:
            return []
        total = postings.passage_count()
        counts = postings.frequencies([token(term) for term in asked])
        weights = {t: w * log((total + 30) / (counts[token(t)] + 1)) for t, w in asked.items()}
        entries = postings.best_entries({token(t): w for t, w in weights.items()}, kinds, limit)
        hits = []
        for passage in Passage.objects.filter(index_entry__in=entries).select_related("source", "capture"):
            source = passage.source
            held = set(terms(f"{source.title}\n{passage.heading}\n{passage.text}"))
            url = f"{source.url}#{passage.fragment}" if source.url and passage.fragment else source.url
            relevance = sum(w for t, w in weights.items() if t in held) / sum(weights.values())
            hits.append(
                Hit(
                    passage.capture_id,
                    source.pk,
                    Kind(source.kind),
                    source.first_hand,
                    source.title,
                    passage.heading,
                    url,
                    passage.text,
                    relevance,
                    passage.capture.last_seen_at,
                    passage.capture.updated_at,
                )
            )
        return sorted(hits, key=lambda hit: -hit.relevance)[:limit]
