"""Several steps of one answer embed the same question."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

_KEPT = 4096


class RecentVectors:
    """Keeps hashes and no text, so that an erased question does not linger in memory."""

    def __init__(self) -> None:
        self._vectors: OrderedDict[bytes, np.ndarray] = OrderedDict()  # the longest unused first
        self._changing = threading.Lock()

    def of(self, texts: Sequence[str], embed: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
        known = {key: vector for key in keys if (vector := self._vectors.get(key)) is not None}
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(new, map(np.copy, embed(list(new.values()))), strict=True))
        with self._changing:
            for key, vector in known.items():
                self._vectors[key] = vector
                self._vectors.move_to_end(key)
            while len(self._vectors) > _KEPT:
                self._vectors.popitem(last=False)
        return np.array([known[key] for key in keys]) if keys else np.empty((0, 0), np.float32)
