"""From features to an order and a relevance, by the linear weights that benchmarks/fit_relevance.py fits."""

import json
from collections.abc import Mapping, Sequence
from math import exp, log
from pathlib import Path
from typing import NamedTuple

from provenance.search.candidates import Candidate
from provenance.search.query import NEAR, Query

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# By tier ("words", "meaning" or "reranked"), then "rank" or "gate".
WEIGHTS: dict[str, dict[str, dict[str, float]]] = json.loads(WEIGHTS_FILE.read_text())
# Set, not fitted: the labels name one right page, and say nothing of runners-up.
_RANKING_LOWER = 0.3
_GOOD_ENOUGH = 0.5
_CLEAR_LEAD, _CLEAR_LEAD_OVER_THIRD = 2, 8


class Judged(NamedTuple):
    candidate: Candidate
    log_odds: float  # that an answer from it is right

    @property
    def relevance(self) -> float:
        return 1 / (1 + exp(-self.log_odds))


def weigh(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weight * (1 if name == "bias" else features[name]) for name, weight in weights.items())


def tier_of(found: Sequence[Candidate]) -> str:
    """Words alone, when the model has not yet read the passage that they point to, or cannot."""
    best = max(found, key=lambda each: weigh(WEIGHTS["words"]["rank"], each.features))
    return "words" if best.cosine is None else "meaning"


def judge(query: Query, found: Sequence[Candidate], tier: str) -> list[Judged]:
    """Best first. One set of weights says which passage is best, and another whether it is good enough.

    A passage is compared only with others of its kind and language: an official page is no less relevant
    because a forum post repeats the question word for word.
    """
    scored = [(weigh(WEIGHTS[tier]["rank"], each.features), each) for each in found]
    ranked = sorted(scored, key=lambda pair: -pair[0])
    leaders: dict[tuple[str, float], tuple[float, dict[str, float]]] = {}
    ceilings: dict[tuple[str, float], float] = {}
    judged = []
    for place, (score, each) in enumerate(ranked):
        group = each.hit.kind, each.features["other_language"]
        if group not in leaders:
            leaders[group] = score, _leads(query, ranked[place:])
        best, leads = leaders[group]
        each.features.update(leads)
        own = weigh(WEIGHTS[tier]["gate"], each.features)
        behind = _RANKING_LOWER * (best - score)
        judged.append(Judged(each, min(own - behind / 2, ceilings.setdefault(group, own) - behind)))
    return _own_language_first(sorted(judged, key=lambda each: -each.log_odds))


def _leads(query: Query, ranked: Sequence[tuple[float, Candidate]]) -> dict[str, float]:
    """When many places match about equally, the question names a topic and none of them answers it."""
    best, first = ranked[0]
    rivals: list[float] = []
    places = [first.entry]
    for score, each in ranked:
        if len(rivals) < 3 and all(abs(each.entry - other) > 2 * NEAR for other in places):
            places.append(each.entry)
            rivals.append(best - score)
    lead = min(1, rivals[0] / _CLEAR_LEAD) if rivals else 1
    return {
        "lead": lead,
        # A long post is never covered word for word, so there the lead says more.
        "lead_of_long": lead * log(1 + query.weight),
        "lead_over_third": min(1, rivals[2] / _CLEAR_LEAD_OVER_THIRD) if len(rivals) > 2 else 1,
    }


def _own_language_first(judged: list[Judged]) -> list[Judged]:
    """Only if a passage in the asker's language is good enough. The others stay relevant, behind it."""
    own = next((each for each in judged if not each.candidate.features["other_language"]), None)
    if own is None or own.log_odds < min(_GOOD_ENOUGH, max(0, judged[0].log_odds - _GOOD_ENOUGH)):
        return judged
    others = (Judged(each, min(odds, own.log_odds)) for each, odds in judged if each is not own.candidate)
    return [own, *others]
