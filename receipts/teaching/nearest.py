"""The stored wordings that come nearest to a question, by meaning and by words."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from provenance.runtime.sql import rows
from provenance.search.cosines import scaled
from provenance.search.encoders import Unavailable, encoder_for
from provenance.search.index import token
from provenance.text.question_terms import read_question
from receipts.models import Wording
from receipts.teaching.wordings import as_embedded

_NEAREST = 20


class Wordings:
    """Every stored wording, in memory, as hashes and vectors."""

    def __init__(self) -> None:
        self.by_key: dict[str, list[int]] = defaultdict(list)
        self._by_token: dict[str, list[int]] = defaultdict(list)
        vectors: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
        for pk, key, tokens, model, vector in Wording.objects.values_list(
            "pk", "key", "tokens", "model", "vector"
        ):
            self.by_key[key].append(pk)
            for each in tokens.split():
                self._by_token[each].append(pk)
            vectors[model][pk] = np.frombuffer(vector, "<f2")
        self._by_model = {
            name: ([*own], np.array([*own.values()], np.float32)) for name, own in vectors.items()
        }

    def by_words(self, texts: Sequence[str]) -> list[int]:
        shared: dict[int, float] = defaultdict(float)
        for term, weight in {k: v for text in texts for k, v in read_question(text).weights.items()}.items():
            for pk in self._by_token.get(token(term), ()):
                shared[pk] += weight
        return sorted(shared, key=lambda pk: -shared[pk])[:_NEAREST]

    def by_meaning(self, texts: Sequence[str]) -> dict[int, float]:
        """Scaled cosines, by the nearest of `texts`. They must be masked."""
        model = encoder_for(texts[0])
        if model and model.name in self._by_model:
            ids, matrix = self._by_model[model.name]
            with suppress(Unavailable):
                cosines = (matrix @ model.queries([*dict.fromkeys(map(as_embedded, texts))]).T).max(axis=1)
                return {ids[at]: scaled(model, float(cosines[at])) for at in np.argsort(-cosines)[:_NEAREST]}
        return {}


def stored_wordings() -> Wordings | None:
    """None if there are none. They are loaded again whenever any process has changed one."""
    [(count, changed_at)] = rows("SELECT count(*), max(changed_at) FROM receipts_wording")
    return _loaded(count, changed_at) if count else None


@lru_cache(maxsize=1)
def _loaded(*state: Any) -> Wordings:
    return Wordings()
