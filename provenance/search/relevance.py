"""From signals to an order and a relevance, by the linear weights that benchmarks/fit_relevance.py fits."""

import json
from collections.abc import Mapping, Sequence
from math import exp
from pathlib import Path
from typing import NamedTuple

from provenance.search.candidates import Candidate

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text())
_FALLING_BEHIND = 3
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

    A passage is compared only with others of its kind: an official page is no less relevant because a forum
    post repeats the question word for word.
    """
    openings: dict[tuple[int, str], Candidate] = {}
    for each in sorted(candidates, key=lambda each: each.passage_id):
        openings.setdefault((each.hit.source_id, each.hit.heading), each)

    def rank(each: Candidate) -> float:
        # When the question is a section's heading, the answer is where the section starts.
        is_later = openings[each.hit.source_id, each.hit.heading] is not each
        is_heading = each.signals["heading_asked"] * each.signals["in_heading"]
        return weigh("rank", each.signals) - _SECTION_OPENING * is_later * is_heading

    leaders: dict[str, Judged] = {}
    judged = []
    for candidate in sorted(candidates, key=rank, reverse=True):
        own = Judged(candidate, weigh("gate", candidate.signals))
        leader = leaders.setdefault(candidate.hit.kind, own)
        behind = max(0, leader.candidate.signals["in_passage"] - candidate.signals["in_passage"])
        judged.append(Judged(candidate, min(own.log_odds, leader.log_odds) - _FALLING_BEHIND * behind))
    return sorted(judged, key=lambda each: -each.log_odds)
