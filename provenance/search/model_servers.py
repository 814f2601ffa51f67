"""An embeddings server and a rerank server, standing in for the local models."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from time import sleep
from typing import Any

import numpy as np
from django.conf import settings

from provenance import outbound
from provenance.errors import Refused
from provenance.runtime.local_models import MULTILINGUAL_RERANKER
from provenance.search import model_problems
from provenance.search.recent_vectors import RecentVectors
from provenance.text.characters import sha256

_QUESTION_SECONDS, _IMPORT_SECONDS = 5, 120
_REST_SECONDS = 30
_BATCH = 32
_SHORTEST = 128  # in bytes, which no tokenizer makes more tokens of
_SUREST = 1e-7
_IMPORT_WAITS = (1, 2, 4, 8)  # seconds before each further try at a busy server
_LONGEST_WAIT = 60
_UNRELATED = "Lorem ipsum dolor sit amet."

_failed_at: dict[str, float] = {}
_are_barred = ContextVar("model_servers_are_barred", default=False)


class Unavailable(Refused):
    """A model server gave no usable reply. Staff have been told, and the caller goes on without it."""


class _Rejected(Exception):
    """The server is up, and its status may mean that an input is too long."""


def is_resting(url: str) -> bool:
    """After a failure, questions leave the server alone for a while, so that they do not all wait for it."""
    return _are_barred.get() or time.monotonic() - _failed_at.get(url, -math.inf) < _REST_SECONDS


@contextmanager
def without_servers() -> Iterator[None]:
    """For text that may not leave this machine. Search goes on as it does while the servers rest."""
    token = _are_barred.set(True)
    try:
        yield
    finally:
        _are_barred.reset(token)


class ServerEncoder:
    multilingual = True

    def __init__(self) -> None:
        self.url = f"{settings.COUNTERFOIL_EMBEDDING_URL.rstrip('/')}/embeddings"
        self._model = settings.COUNTERFOIL_EMBEDDING_MODEL
        if not self._model:
            raise Refused(
                "COUNTERFOIL_EMBEDDING_URL is set, so COUNTERFOIL_EMBEDDING_MODEL must name its model."
            )
        self._query_prefix = spaced(settings.COUNTERFOIL_EMBEDDING_QUERY_PREFIX)
        self._passage_prefix = spaced(settings.COUNTERFOIL_EMBEDDING_PASSAGE_PREFIX)
        # The server's tokenizer is unknown. A token is about four bytes, in English and in Japanese.
        self._bytes = 4 * (settings.COUNTERFOIL_EMBEDDING_TOKENS or 512)
        self.name = f"{self._model}@server-{sha256(f'{self._passage_prefix}{self._bytes}')[:8]}"
        self._recent = RecentVectors()

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        prefixed = [self._query_prefix + text for text in texts]
        return self._recent.of(prefixed, lambda new: self._embed(new, _QUESTION_SECONDS))

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed([self._passage_prefix + text for text in texts], _IMPORT_SECONDS, _IMPORT_WAITS)

    def _embed(self, texts: list[str], seconds: float, waits: Sequence[float] = ()) -> np.ndarray:
        if not texts:
            return np.empty((0, 0), np.float32)
        try:
            rows = [
                row
                for start in range(0, len(texts), _BATCH)
                for row in self._fitted(texts[start : start + _BATCH], self._bytes, seconds, waits)
            ]
            if not all(rows):
                raise ValueError("an empty vector")
            with np.errstate(all="raise", under="ignore"):
                vectors = unit_rows(np.asarray_chkfinite(rows, dtype=np.float32))
        except (outbound.NoReply, _Rejected) as error:
            raise _failure("embeddings", self.url, str(error)) from None
        except (ArithmeticError, LookupError, TypeError, ValueError):
            raise _failure("embeddings", self.url, "its reply holds no vector for each text") from None
        model_problems.clear("embeddings")
        return vectors

    def _fitted(self, texts: list[str], size: int, seconds: float, waits: Sequence[float]) -> list[Any]:
        """Servers refuse input that is too long, each in its own way. Then texts go alone, and shorter."""
        request = {
            "model": self._model,
            "input": [_cut(text, size) for text in texts],
            "encoding_format": "float",
        }
        try:
            reply = _post(self.url, settings.COUNTERFOIL_EMBEDDING_KEY, request, seconds, waits)
        except _Rejected:
            if len(texts) > 1:
                return [row for text in texts for row in self._fitted([text], size, seconds, waits)]
            if (sent := len(request["input"][0].encode())) <= _SHORTEST:
                raise
            return self._fitted(texts, sent * 2 // 3, seconds, waits)
        rows = reply["data"]
        if not any("index" in row for row in rows):
            rows = [{**row, "index": index} for index, row in enumerate(rows)]
        return _in_order(rows, "embedding", len(texts))


class ServerReranker:
    def __init__(self) -> None:
        self.url = settings.COUNTERFOIL_RERANK_URL
        self.name = settings.COUNTERFOIL_RERANK_MODEL or MULTILINGUAL_RERANKER

    def log_odds(self, question: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        try:
            scores = np.asarray_chkfinite([float(score) for score in self._scores(question, texts)])
        except (outbound.NoReply, _Rejected) as error:
            raise _failure("rerank", self.url, str(error)) from None
        except (LookupError, TypeError, ValueError):
            reason = "its reply does not score each text as COUNTERFOIL_RERANK_API says"
            raise _failure("rerank", self.url, reason) from None
        model_problems.clear("rerank")
        return scores.tolist()

    def _scores(self, question: str, texts: Sequence[str]) -> list[float]:
        # So that a pair fits llama.cpp's batch of 512 tokens, which is also about what the local model reads.
        question, texts = _cut(question, 400), [_cut(text, 1000) for text in texts]
        api, key = settings.COUNTERFOIL_RERANK_API, settings.COUNTERFOIL_RERANK_KEY
        if api == "tei":
            request = {"query": question, "texts": texts, "truncate": True, "raw_scores": True}
            return _in_order(_post(self.url, key, request, _QUESTION_SECONDS), "score", len(texts))
        if api == "llama.cpp":
            # It gives logits for most models and chances for some. An unrelated text's logit is negative.
            *scores, unrelated = self._relevances(question, [*texts, _UNRELATED])
            if not all(0 <= score <= 1 for score in (*scores, unrelated)):
                return scores
        else:
            scores = self._relevances(question, texts)
        return [_logit(score) for score in scores]

    def _relevances(self, question: str, texts: Sequence[str]) -> list[float]:
        request = {"model": self.name, "query": question, "documents": texts, "top_n": len(texts)}
        results = _post(self.url, settings.COUNTERFOIL_RERANK_KEY, request, _QUESTION_SECONDS)["results"]
        return _in_order(results, "relevance_score", len(texts))


def spaced(prefix: str) -> str:
    """Adds the space after a prefix, which an environment variable would lose."""
    return f"{prefix} " if prefix else ""


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def _cut(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore") or " "


def _post(url: str, key: str, request: dict[str, Any], seconds: float, waits: Sequence[float] = ()) -> Any:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    reply = outbound.call("POST", url, timeout=seconds, headers=headers, json=request)
    if reply.status == 429 and waits and reply.asked_wait <= _LONGEST_WAIT:
        sleep(max(waits[0], reply.asked_wait))
        return _post(url, key, request, seconds, waits[1:])
    if reply.status != 200:
        error = _Rejected if reply.status in (400, 413, 422, 500) else outbound.NoReply
        raise error(f"it answered with status {reply.status}")
    return reply.json()


def _in_order(results: Any, field: str, count: int) -> list[Any]:
    """Servers built on protocol buffers, such as Gemini's, leave out an index of 0."""
    by_index = {dict(each).get("index", 0): each[field] for each in results}
    return [by_index[index] for index in range(count)]


def _logit(chance: float) -> float:
    """Some models give a cosine in its place, which is 0 or less for an unrelated text."""
    if not -1 <= chance <= 1:
        raise ValueError(chance)
    chance = max(chance, 0)
    return math.log(max(chance, _SUREST) / max(1 - chance, _SUREST))


def _failure(role: model_problems.Role, url: str, reason: str) -> Unavailable:
    _failed_at[url] = time.monotonic()
    problem = f"The {role} server cannot be used: {reason}."
    model_problems.note(role, problem)
    return Unavailable(problem)
