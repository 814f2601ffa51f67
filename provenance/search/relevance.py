"""From signals to an order and a relevance, by the linear weights that benchmarks/fit_relevance.py fits."""

import json
from collections.abc import Mapping, Sequence
from math import exp
from pathlib import Path
from typing import NamedTuple

from provenance.search.candidates import Candidate

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text())
# Set, not fitted: the labels name one right page, and say nothing of its sections or of runners-up.
_HOLDING_LESS = 2
_RANKING_LOWER = 0.12
_SAME_QUESTION = 1.5
_GOOD_ENOUGH = 0.5
_SECTION_OPENING = 1.5


class Judged(NamedTuple):
    candidate: Candidate
    log_odds: float  # that an answer from it is right

    @property
    def relevance(self) -> float:
        return 1 / (1 + exp(-self.log_odds))


def weigh(name: str, signals: Mapping[str, float]) -> float:
    return sum(weight * (1 if key == "bias" else signals[key]) for key, weight in WEIGHTS[name].items())


def judge(candidates: Sequence[Candidate]) -> list[Judged]:
    """Best first. One set of weights says which passage is best, and another whether it is good enough.

    A passage is compared only with others of its kind and language: an official page is no less relevant
    because a forum post repeats the question word for word.
    """
    openings: dict[tuple[int, str], Candidate] = {}
    for each in sorted(candidates, key=lambda each: each.passage_id):
        openings.setdefault((each.hit.source_id, each.hit.heading), each)

    def rank(each: Candidate) -> float:
        # When the question is a section's heading, the answer is where the section starts.
        is_later = openings[each.hit.source_id, each.hit.heading] is not each
        return weigh("rank", each.signals) - _SECTION_OPENING * is_later * _is_heading(each)

    leaders: dict[tuple[str, float], Judged] = {}
    judged = []
    for candidate in sorted(candidates, key=rank, reverse=True):
        same_question = candidate.signals["heading_is_question"] * _is_heading(candidate)
        own = weigh("gate", candidate.signals) + _SAME_QUESTION * same_question
        group = candidate.hit.kind, candidate.signals["other_language"]
        leader, ceiling = leaders.setdefault(group, Judged(candidate, own))
        holds_less = max(0, leader.signals["in_passage"] - candidate.signals["in_passage"])
        behind = _HOLDING_LESS * holds_less + _RANKING_LOWER * (rank(leader) - rank(candidate))
        judged.append(Judged(candidate, min(own, ceiling) - behind))
    return sorted(judged, key=lambda each: -each.log_odds)


def own_language_first(judged: list[Judged]) -> list[Judged]:
    """Only if a passage in the asker's language is good enough. The others stay relevant, behind it."""
    own = next((each for each in judged if not each.candidate.signals["other_language"]), None)
    if own is None or own.log_odds < _GOOD_ENOUGH:
        return judged
    return [
        own,
        *(Judged(each, min(odds, own.log_odds)) for each, odds in judged if each is not own.candidate),
    ]


def _is_heading(candidate: Candidate) -> float:
    return candidate.signals["heading_asked"] * candidate.signals["in_heading"]
