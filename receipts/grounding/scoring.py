"""How likely it is that a claim follows, once the checks in code have found nothing wrong.

benchmarks/grounding_fit.py fits the weights.
"""

import math
import re

from receipts.grounding import entailment
from receipts.grounding.comparison import Comparison
from receipts.grounding.reading.words import content_words, weight

THRESHOLD = 0.5
BASE_WEIGHTS = {
    "bias": -0.79,
    "covered": 2.19,
    "covered_by_one": 0.9,
    "longest_gap": -0.78,
    "unknown_name": -0.37,
}
MODEL_WEIGHTS = {
    "bias": -0.79,
    "covered": 2.19,
    "covered_by_one": 0.9,
    "longest_gap": -0.78,
    "unknown_name": -0.37,
}

_NAME = re.compile(r"(?<=[^.:!?\"] )[A-Z][a-z]+")


def support_score(comparison: Comparison) -> float:
    signals = overlap_signals(comparison)
    if not entailment.is_on():
        return chance(BASE_WEIGHTS, signals)
    signals |= model_signals(entailment.judge(comparison.premise, comparison.claim.text))
    return chance(MODEL_WEIGHTS, signals)


def overlap_signals(comparison: Comparison) -> dict[str, float]:
    names = [name for name in _NAME.findall(comparison.claim.text) if content_words(name)]
    return {
        "bias": 1.0,
        "covered": _covered(comparison.presence),
        "covered_by_one": _covered(comparison.presence_in(comparison.closest[:1])),
        "longest_gap": math.log1p(_longest_gap(comparison)),
        "unknown_name": float(any(name.lower()[:5] not in comparison.lower for name in names)),
    }


def _covered(presence: dict[str, float]) -> float:
    if not presence:
        return 1.0  # A bare figure, which has been checked.
    return sum(weight(word) * share for word, share in presence.items()) / sum(map(weight, presence))


def _longest_gap(comparison: Comparison) -> float:
    """Rewording scatters new words over a sentence. An added fact brings them in a row."""
    gap = longest = 0.0
    for word in content_words(comparison.claim.text):
        share = comparison.presence.get(word, 1.0)
        gap = gap + 1 - share if share < 0.65 else 0
        longest = max(longest, gap)
    return longest


def model_signals(judgement: entailment.Judgement) -> dict[str, float]:
    return {"entailment": _log_odds(judgement.entailment), "contradiction": judgement.contradiction}


def _log_odds(share: float) -> float:
    return math.log((share + 0.001) / (1.001 - share))


def chance(weights: dict[str, float], signals: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(factor * signals[name] for name, factor in weights.items())))
