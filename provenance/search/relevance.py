"""From features to an order and a relevance, by the linear weights that benchmarks/fit_relevance.py fits."""

import json
from collections.abc import Mapping, Sequence
from math import exp
from pathlib import Path
from typing import NamedTuple

from provenance.search.candidates import Candidate
from provenance.search.hits import ONLY_OFFERED
from provenance.search.query import NEAR, Query

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# By tier ("words", "english", "multilingual" or "reranked"), then "rank" or "gate".
WEIGHTS: dict[str, dict[str, dict[str, float]]] = json.loads(WEIGHTS_FILE.read_text())
# Set, not fitted: the labels name one right page, and say nothing of runners-up.
_RANKING_LOWER = 0.3
_GOOD_ENOUGH = 0.5
_CLEAR_LEAD = 4


class Judged(NamedTuple):
    candidate: Candidate
    log_odds: float  # that an answer from it is right
    standing: float  # for the order. Within a kind and a language it follows the rank.
    by_itself: float  # the log-odds, had no better passage set a ceiling

    @property
    def in_doubt(self) -> bool:
        return bool(self.candidate.features.get("in_doubt"))

    @property
    def relevance(self) -> float:
        chance = 1 / (1 + exp(-self.log_odds))
        return min(chance, ONLY_OFFERED) if self.in_doubt else chance

    def widened_over(self, other: "Judged") -> "Judged":
        """This hit once it is widened to hold `other`. It gets the better relevance of the two."""
        is_better = other.by_itself > self.log_odds and not other.in_doubt
        return self._replace(log_odds=other.by_itself) if is_better else self


def weigh(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weight * (1 if name == "bias" else features[name]) for name, weight in weights.items())


def tier_of(found: Sequence[Candidate]) -> str:
    """Which weights to use: those of the model that embedded the best match by words, if one did."""
    best = max(found, key=lambda each: weigh(WEIGHTS["words"]["rank"], each.features))
    if best.read_by is None:
        return "words"
    return "multilingual" if best.read_by.multilingual else "english"


def judge(query: Query, found: Sequence[Candidate], tier: str) -> list[Judged]:
    """Best first. One set of weights says which passage is best, and another whether it is good enough.

    A passage is compared only with others of its kind and language: an official page is no less relevant
    because a forum post repeats the question word for word.
    """
    scored = [(weigh(WEIGHTS[tier]["rank"], each.features), each) for each in found]
    ranked = sorted(scored, key=lambda pair: -pair[0])
    leaders: dict[tuple[str, float, bool], tuple[float, float, float]] = {}
    judged = []
    for place, (score, each) in enumerate(ranked):
        # The passage that answered the question before a follow-up always ranks high, and is no rival.
        is_left_behind = bool(query.subject.text and each.features.get("in_doubt"))
        group = each.hit.kind, each.features["other_language"], is_left_behind
        lead = leaders[group][1] if group in leaders else _lead(ranked[place:])
        each.features["lead"] = lead
        own = weigh(WEIGHTS[tier]["gate"], each.features)
        best, _, ceiling = leaders.setdefault(group, (score, lead, own))
        behind = _RANKING_LOWER * (best - score)
        standing, by_itself = ceiling - behind, own - behind / 2
        judged.append(Judged(each, min(standing, by_itself), standing, by_itself))
    return _own_language_first(sorted(judged, key=lambda each: -each.standing))


def _lead(ranked: Sequence[tuple[float, Candidate]]) -> float:
    """How far the best is ahead of other sections, 0 to 1. Many equal matches suggest that none answers."""
    (best, first), *others = ranked
    if first.features.get("in_doubt"):
        return 0
    for score, each in others:
        is_elsewhere = abs(each.entry - first.entry) > 2 * NEAR and each.hit.text != first.hit.text
        if is_elsewhere and not each.features.get("in_doubt"):
            return min(1, (best - score) / _CLEAR_LEAD)
    return 1


def _own_language_first(judged: list[Judged]) -> list[Judged]:
    """Puts a passage in the asker's language first, if it is good enough."""
    own = next((each for each in judged if not each.candidate.features["other_language"]), None)
    if own is None or own.log_odds < min(_GOOD_ENOUGH, max(0, judged[0].log_odds - _GOOD_ENOUGH)):
        return judged
    others = (each._replace(log_odds=min(each.log_odds, own.log_odds)) for each in judged if each is not own)
    return [own, *others]
