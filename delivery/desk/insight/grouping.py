"""Which questions ask the same thing: by meaning where a model can read them, and else by their words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from provenance.runtime.local_models import ENGLISH_ENCODER
from provenance.search.encoders import Unavailable, encoder
from provenance.text.characters import language_of
from provenance.text.terms import terms
from receipts.rewording import overlap

SAME_MEANING = 0.7  # cosine, for the default model
SAME_MEANING_ELSEWHERE = 0.9  # other models put unrelated texts much closer together
SAME_WORDS = 0.45
_MOST_COMPARED = 8


def groups_of(questions: Sequence[str]) -> list[list[int]]:
    """Positions in `questions`. Each joins the group whose first is nearest, so topics do not drift."""
    vectors, floor = _meanings(questions)
    groups: dict[int, list[int]] = {}
    leaders_with: dict[str, list[int]] = defaultdict(list)
    for position, question in enumerate(questions):
        own_terms = set(terms(question))
        # As multiples of what is close enough, so that both measures compare.
        closeness = {}
        if position in vectors:
            closeness = {
                each: float(vectors[each] @ vectors[position]) / floor for each in groups if each in vectors
            }
        sharing = Counter(leader for term in own_terms for leader in leaders_with[term])
        for leader, _ in sharing.most_common(_MOST_COMPARED):
            by_words = overlap(question, questions[leader]) / SAME_WORDS
            if leader not in closeness or floor == SAME_MEANING_ELSEWHERE:
                closeness[leader] = max(by_words, closeness.get(leader, 0))
        nearest = max(closeness, key=closeness.__getitem__, default=None)
        if nearest is not None and closeness[nearest] >= 1:
            groups[nearest].append(position)
        else:
            groups[position] = [position]
            for term in own_terms:
                leaders_with[term].append(position)
    return list(groups.values())


def _meanings(questions: Sequence[str]) -> tuple[dict[int, np.ndarray], float]:
    """A vector for each question that the model can read, and the cosine at which two mean the same."""
    model = encoder()
    readable = [
        at for at, text in enumerate(questions) if model and (model.multilingual or language_of(text) == "en")
    ]
    if model is None or not readable:
        return {}, 1
    try:
        vectors = model.queries([questions[at] for at in readable])
    except Unavailable:
        return {}, 1
    floor = (
        SAME_MEANING if model.name.startswith(f"{Path(ENGLISH_ENCODER).name}@") else SAME_MEANING_ELSEWHERE
    )
    return dict(zip(readable, vectors, strict=True)), floor
