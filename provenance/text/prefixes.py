"""Words that differ only in a prefix, such as import and export, or lock and unlock.

Such actions often undo one another. Their pages share nearly every word, and embeddings confuse them too.
"""

from itertools import product, takewhile

from provenance.text.question_terms import commonness
from provenance.text.terms import terms

_SHORTEST_ROOT, _SHORTEST_PREFIX = 3, 2


def has_another_prefix(asking: str, topic: str, text: str) -> bool:
    """Whether `text` lacks an asked word, and `topic`, such as its heading, has it with another prefix."""
    asked = set(terms(asking))
    pairs = product(asked - set(terms(text)), set(terms(topic)) - asked)
    return any(_differ_by_prefix(one, other) for one, other in pairs)


def _differ_by_prefix(one: str, other: str) -> bool:
    endings = zip(reversed(one), reversed(other), strict=False)
    length = len(list(takewhile(lambda letters: letters[0] == letters[1], endings)))
    if length < _SHORTEST_ROOT or not _SHORTEST_PREFIX <= max(len(one), len(other)) - length <= length:
        return False
    # The root must be a word, unlike the "mber" of number and member. A stem may have lost its final e.
    root = one[-length:]
    return root.isalpha() and bool(root in (one, other) or commonness(root) or commonness(f"{root}e"))
