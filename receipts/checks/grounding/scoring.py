"""How likely it is that a claim follows, once the checks in code have found nothing wrong.

`python -m benchmarks.grounding_fit` fits the weights.
"""

import math
from itertools import accumulate

from receipts.checks.grounding import entailment
from receipts.checks.grounding.comparison import Comparison
from receipts.statements.words import content_words, weight

THRESHOLD = 0.5
WEIGHTS = {"covered": 1.48, "matched": 1.12, "longest_gap": -1.34, "bias": -1.15}
DOUBTFUL = 2.0  # In log odds. The model is asked only when overlap is less sure than this.
# The model was trained on short premises. At this many words its doubt counts half.
SHORT_PREMISE = 10
MODEL_WEIGHT = 0.6
LONGEST_PREMISE = 700  # characters


def support_score(comparison: Comparison) -> float:
    if entailment.is_on() and comparison.is_translated:
        return entailment.judge(_opening(comparison), comparison.claim.text).entailment
    signals = overlap_signals(comparison)
    log_odds = sum(factor * signals[name] for name, factor in WEIGHTS.items())
    if entailment.is_on() and abs(log_odds) < DOUBTFUL:
        log_odds += MODEL_WEIGHT * _entailment_signal(comparison)
    return 1 / (1 + math.exp(-log_odds))


def overlap_signals(comparison: Comparison) -> dict[str, float]:
    """An invention can be made of the sources' own words, so they count only where they stand together."""
    in_one, in_two = (comparison.presence_in(comparison.closest[:count]) for count in (1, 2))
    return {
        "covered": _amount(in_two) / sum(map(weight, in_two)) if in_two else 0.0,
        "matched": math.log1p(_amount(in_one)),
        "longest_gap": math.log1p(_longest_gap(comparison)),
        "bias": 1.0,
    }


def _amount(shares: dict[str, float]) -> float:
    return sum(weight(word) * share for word, share in shares.items())


def _longest_gap(comparison: Comparison) -> float:
    """Rewording scatters new words over a sentence. An added fact brings them in a row."""
    gap = longest = 0.0
    for word in content_words(comparison.claim.text):
        share = comparison.presence.get(word, 1.0)
        gap = gap + weight(word) * (1 - share) if share < 0.65 else 0
        longest = max(longest, gap)
    return longest


def _entailment_signal(comparison: Comparison) -> float:
    best, *others = comparison.closest[:2]
    used = [best, *(one for one in others if comparison.claim.words & one.words - best.words)]
    labels = [label for label in (best.title, best.heading, best.lead_in) if label]
    premise = " ".join(sentence.spoken for sentence in comparison.sentences if sentence in used)
    judged = entailment.judge(": ".join([*labels, premise])[-LONGEST_PREMISE:], comparison.claim.text)
    # Out of long excerpts the premise may be the wrong sentences, so only a contradiction counts against.
    is_short = sum(map(len, comparison.excerpts)) <= LONGEST_PREMISE
    against = _confidence(1 - judged.entailment if is_short else judged.contradiction)
    return _confidence(judged.entailment) - against / (1 + (len(content_words(premise)) / SHORT_PREMISE) ** 2)


def _confidence(chance: float) -> float:
    return max(0.0, math.log((chance + 0.001) / (1.001 - chance)))


def _opening(comparison: Comparison) -> str:
    """As much as the model reads, since across languages shared words hardly show where to look."""
    ranked = list(dict.fromkeys([*comparison.closest, *comparison.sentences]))
    lengths = accumulate(len(sentence.text) for sentence in ranked)
    kept = ranked[: max(1, sum(length <= LONGEST_PREMISE for length in lengths))]
    return " ".join(sentence.spoken for sentence in comparison.sentences if sentence in kept)
