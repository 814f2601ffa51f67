"""A deprecated page loses to its replacement, and to any current page that answers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import F, Q, Value

from provenance.models import Passage, Source
from provenance.scope import Selection
from provenance.search.candidates import read_candidates
from provenance.search.hits import ONLY_OFFERED, Hit
from provenance.search.query import Query
from provenance.text.deprecation import marked_heading
from provenance.text.terms import terms

_ANSWERS = 0.5
_LINK = re.compile(r"\]\(([^\s#)]+)")


def current_first(
    query: Query, hits: Sequence[Hit], warnings: dict[int, str], selection: Selection
) -> list[Hit]:
    """`warnings` are by source. A question that names the deprecated page still gets it."""
    current = [hit for hit in hits if hit.source_id not in warnings]
    kept, suggested = [], []
    asked = {term.text for term in query.terms}
    for hit in hits:
        if warning := warnings.get(hit.source_id):
            if not set(terms(hit.title)) <= asked:
                rivals = (each.relevance for each in current if each.kind == hit.kind)
                if successors := _successors(hit, warning, selection):
                    suggested += [
                        replace(each, relevance=min(hit.relevance, ONLY_OFFERED)) for each in successors
                    ]
                if successors or max(rivals, default=0) >= min(hit.relevance, _ANSWERS):
                    continue
            hit = replace(hit, heading=marked_heading(hit.heading or hit.title, warning))
        kept.append(hit)
    for hit in suggested:
        if not any(each.source_id == hit.source_id and each.relevance >= hit.relevance for each in kept):
            kept = [each for each in kept if each.source_id != hit.source_id]
            kept.insert(sum(each.relevance > hit.relevance for each in kept), hit)
    return kept


def _successors(hit: Hit, warning: str, selection: Selection) -> list[Hit]:
    """The opening of a page of its own kind that the warning links to, or calls by its title."""
    named = Q(url__in=_LINK.findall(warning)) | Q(warning__icontains=F("title"), title__contains=" ")
    pages = Source.objects.alias(warning=Value(warning)).filter(
        named, kind=hit.kind, pk__in=selection.sources
    )
    openings = Passage.objects.filter(source__in=pages, position=0, deprecation="")
    return [
        each.hit for each in read_candidates(list(openings.values_list("pk", flat=True)[:1]), {}, selection)
    ]
