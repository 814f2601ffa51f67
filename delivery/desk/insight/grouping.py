"""Which questions ask the same thing: by meaning where a model can read them, and else by their words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from provenance.runtime.local_models import ENGLISH_ENCODER
from provenance.search.encoders import Encoder, Unavailable, encoder_for
from provenance.text.actions import may_be_the_reverse
from provenance.text.question_terms import read_question
from provenance.text.terms import terms
from receipts.teaching.sameness import names_another

SAME_MEANING = 0.7  # cosine, for the English model
SAME_MEANING_ELSEWHERE = 0.9  # other models put unrelated texts much closer together
SAME_WORDS = 0.45
_MOST_COMPARED = 8
_BATCH = 200


def groups_of(questions: Sequence[str]) -> list[list[int]]:
    """Each group is a list of positions in `questions`."""
    groups = defaultdict(list)
    for position, leader in enumerate(leaders_of(questions)):
        groups[leader].append(position)
    return list(groups.values())


def leaders_of(questions: Sequence[str]) -> Iterator[int]:
    """For each question, the position of its group's first question, called the leader.

    A question is compared with leaders only, so a group cannot drift from one topic to another.
    """
    models = [encoder_for(question) for question in questions]
    vectors: dict[int, np.ndarray] = {}
    read = cache(read_question)  # its own cache is too small for thousands
    leaders: list[int] = []
    leaders_with: dict[str, list[int]] = defaultdict(list)
    for position, question in enumerate(questions):
        if position % _BATCH == 0:
            vectors |= _meanings(questions, models, range(len(questions))[position : position + _BATCH])
        own_terms = set(terms(question))
        # As multiples of what is close enough, so that both measures compare.
        closeness, floor = {}, _same_meaning(models[position])
        if position in vectors:
            comparable = [each for each in leaders if models[each] is models[position] and each in vectors]
            closeness = {each: float(vectors[each] @ vectors[position]) / floor for each in comparable}
        sharing = Counter(leader for term in own_terms for leader in leaders_with[term])
        for leader, _ in sharing.most_common(_MOST_COMPARED):
            if leader not in closeness or floor == SAME_MEANING_ELSEWHERE:
                other = questions[leader]
                overlap = min(read(question).share_in(other), read(other).share_in(question))
                closeness[leader] = max(overlap / SAME_WORDS, closeness.get(leader, 0))
        close = sorted((each for each in closeness if closeness[each] >= 1), key=lambda at: -closeness[at])
        nearest = next((each for each in close if not _is_a_near_miss(question, questions[each])), None)
        if nearest is None:
            leaders.append(nearest := position)
            for term in own_terms:
                leaders_with[term].append(position)
        yield nearest


def _is_a_near_miss(one: str, other: str) -> bool:
    """Another platform, or the reverse action. One FAQ must not be made for both."""
    is_another = names_another(one, other) and names_another(other, one)
    return is_another or may_be_the_reverse(read_question(one), other)


def _meanings(
    questions: Sequence[str], models: Sequence[Encoder | None], among: range
) -> dict[int, np.ndarray]:
    """A vector for each question that has a model."""
    vectors: dict[int, np.ndarray] = {}
    for model in filter(None, {models[at] for at in among}):
        own = [at for at in among if models[at] is model]
        with suppress(Unavailable):
            vectors.update(zip(own, model.queries([questions[at] for at in own]), strict=True))
    return vectors


def _same_meaning(model: Encoder | None) -> float:
    is_english = model and model.name.startswith(f"{Path(ENGLISH_ENCODER).name}@")
    return SAME_MEANING if is_english else SAME_MEANING_ELSEWHERE
