"""What is worth offering when nothing is sure enough to send."""

from collections.abc import Iterable, Sequence
from itertools import chain

from provenance.kinds import Kind
from provenance.search import Hit
from provenance.text.characters import language_of
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.results import Chosen
from receipts.policy.requirements import Policy
from receipts.teaching.matching import LIKELY
from receipts.values import CommunityUse, Evidence

MAX_SUGGESTIONS = 3
LONGEST_SUGGESTION = 2_000  # characters
# The relevance that the best hit needs to be offered, and that a hit in another language needs.
_WORTH_OFFERING, _WORTH_TRANSLATING = 0.015, 0.25
_WORTH_ADDING = 0.04  # a share of the best one's relevance


def suggestions(chosen: Chosen, policy: Policy) -> list[Evidence]:
    """Best first, and no text twice. Community pages are offered only where they may carry an answer."""
    hits = _worth_offering(chosen.hits, language_of(chosen.query))
    sections = (from_hit(hit, chosen.query, LONGEST_SUGGESTION) for hit in hits)
    likely = [each for each in chosen.likely_faqs if each.relevance >= LIKELY]
    weak = [each for each in chosen.likely_faqs if each.relevance < LIKELY]
    first = _first_few(chain(likely, sections), policy)
    # A weak FAQ takes only the last place from search, and none beside a likely one.
    kept = MAX_SUGGESTIONS if likely else MAX_SUGGESTIONS - 1
    return _first_few([*first[:kept], *weak, *first[kept:]], policy)


def _first_few(items: Iterable[Evidence], policy: Policy) -> list[Evidence]:
    offered: list[Evidence] = []
    for item in items:
        is_allowed = item.kind != Kind.COMMUNITY or policy.community_use == CommunityUse.BASIS
        if is_allowed and not any(item.excerpt in each.excerpt for each in offered):
            offered.append(item)
        if len(offered) == MAX_SUGGESTIONS:
            break
    return offered


def _worth_offering(hits: Sequence[Hit], language: str) -> list[Hit]:
    """Where the pages have the asker's language, another is offered only if it is likelier than all those."""
    own = [hit for hit in hits if language_of(hit.title + hit.text) == language]
    needed = max(_WORTH_TRANSLATING, *(hit.relevance for hit in own)) if own else 0
    hits = [hit for hit in hits if hit in own or hit.relevance > needed]
    best = max((hit.relevance for hit in hits), default=0)
    return [hit for hit in hits if best >= _WORTH_OFFERING and hit.relevance >= best * _WORTH_ADDING]
