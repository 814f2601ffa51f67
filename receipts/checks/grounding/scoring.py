"""How likely it is that a claim follows, once the checks in code have found nothing wrong.

`python -m benchmarks.grounding_fit` fits the weights.
"""

import math
import re
from collections.abc import Callable

from receipts.checks.grounding import entailment
from receipts.checks.grounding.comparison import Comparison
from receipts.statements.words import content_words, substance

THRESHOLD = 0.5
BASE_WEIGHTS = {
    "bias": -0.91,
    "covered": 1.48,
    "covered_by_one": 0.81,
    "matched": 0.57,
    "longest_gap": -0.96,
    "unknown_name": -0.46,
}
MODEL_WEIGHTS = {
    "bias": -0.07,
    "covered": 0.66,
    "covered_by_one": 0.83,
    "matched": 0.42,
    "longest_gap": -0.94,
    "unknown_name": -0.26,
    "entailment": 0.61,
}
# The model was trained on short premises. In words: where it counts half, and where it stops helping.
SHORT_PREMISE, LONG_PREMISE = 10, 24

_NAME = re.compile(r"(?<=[^.:!?\"] )[A-Z][a-z]+")


def support_score(comparison: Comparison) -> float:
    signals = overlap_signals(comparison)
    if not entailment.is_on():
        return chance(BASE_WEIGHTS, signals)
    if comparison.is_translated:
        return entailment.judge(comparison.premise, comparison.claim.text).entailment
    return chance(MODEL_WEIGHTS, signals | model_signals(comparison, entailment.judge))


def overlap_signals(comparison: Comparison) -> dict[str, float]:
    names = [name for name in _NAME.findall(comparison.claim.text) if content_words(name)]
    in_closest = comparison.presence_in(comparison.closest[:1])
    return {
        "bias": 1.0,
        "covered": _covered(comparison.presence),
        "covered_by_one": _covered(in_closest),
        "matched": math.log1p(_matched(in_closest)),
        "longest_gap": math.log1p(_longest_gap(comparison)),
        "unknown_name": float(any(name.lower()[:5] not in comparison.lower for name in names)),
    }


def _matched(presence: dict[str, float]) -> float:
    return sum(substance([word]) * share for word, share in presence.items())


def _covered(presence: dict[str, float]) -> float:
    # Without words it is a bare figure, which has been checked.
    return _matched(presence) / substance(presence) if presence else 1.0


def _longest_gap(comparison: Comparison) -> float:
    """Rewording scatters new words over a sentence. An added fact brings them in a row."""
    gap = longest = 0.0
    for word in content_words(comparison.claim.text):
        share = comparison.presence.get(word, 1.0)
        gap = gap + 1 - share if share < 0.65 else 0
        longest = max(longest, gap)
    return longest


def model_signals(
    comparison: Comparison, judge: Callable[[str, str], entailment.Judgement]
) -> dict[str, float]:
    length = len(content_words(comparison.premise))
    if length > LONG_PREMISE:
        return {"entailment": 0.0}
    likelihood = judge(comparison.premise, comparison.claim.text).entailment
    log_odds = math.log((likelihood + 0.001) / (1.001 - likelihood))
    return {"entailment": log_odds / (1 + (length / SHORT_PREMISE) ** 2)}


def chance(weights: dict[str, float], signals: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(factor * signals[name] for name, factor in weights.items())))
