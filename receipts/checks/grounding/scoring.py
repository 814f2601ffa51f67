"""How likely it is that a claim follows, once the checks in code have found nothing wrong.

`python -m benchmarks.grounding_fit` fits the weights.
"""

import math
from itertools import accumulate, pairwise

from receipts.checks.grounding import entailment
from receipts.checks.grounding.comparison import Comparison, amount
from receipts.statements.words import content_words, weight

THRESHOLD = 0.5
WEIGHTS = {"bias": -1.0, "covered": 1.5, "covered_nearby": 1.0, "paired": 1.0, "longest_gap": -1.0}
LONGEST_PREMISE = 700  # characters


def support_score(comparison: Comparison) -> float:
    signals = overlap_signals(comparison)
    return 1 / (1 + math.exp(-sum(factor * signals[name] for name, factor in WEIGHTS.items())))


def overlap_signals(comparison: Comparison) -> dict[str, float]:
    words = content_words(comparison.claim.text)
    whole = amount(dict.fromkeys(comparison.presence, 1.0)) or 1
    one = amount(comparison.presence_in(comparison.closest[:1]))
    near = amount(comparison.presence_in(comparison.passage))
    return {
        "bias": 1.0,
        "covered": amount(comparison.presence) / whole,
        "covered_nearby": near / whole,
        "covered_by_one": one / whole,
        "covered_by_two": amount(comparison.presence_in(comparison.closest[:2])) / whole,
        "matched": math.log1p(one),
        "matched_near": math.log1p(near),
        "missing": math.log1p(max(0,whole - amount(comparison.presence))),
        "missing_near": math.log1p(max(0,whole - near)),
        "paired": _paired(words, comparison),
        "longest_gap": math.log1p(_longest_gap(words, comparison)),
    }


def _paired(words: list[str], comparison: Comparison) -> float:
    """An invention can be made of the sources' own words, but they do not stand together there."""
    pairs = [set(pair) for pair in pairwise(words)]
    together = sum(any(pair <= sentence.words for sentence in comparison.sentences) for pair in pairs)
    return (together + 0.5) / (len(pairs) + 1)


def _longest_gap(words: list[str], comparison: Comparison) -> float:
    """Rewording scatters new words over a sentence. An added fact brings them in a row."""
    gap = longest = 0.0
    for word in words:
        share = comparison.presence.get(word, 1.0)
        gap = gap + weight(word) * (1 - share) if share < 0.65 else 0
        longest = max(longest, gap)
    return longest
