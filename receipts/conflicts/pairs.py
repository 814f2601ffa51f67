from collections.abc import Sequence
from itertools import combinations

from provenance.text.characters import fold
from receipts.values import Conflict, Evidence


def find_conflicts(question: str, evidence: Sequence[Evidence]) -> list[Conflict]:
    return [
        Conflict(first.id, second.id, first.claim, second.claim)
        for first, second in combinations(evidence, 2)
        if first.claim
        and second.claim
        and fold(first.claim.key) == fold(second.claim.key)
        and fold(first.claim.value) != fold(second.claim.value)
    ]
