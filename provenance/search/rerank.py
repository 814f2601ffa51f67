"""The model that reads a question and a passage together."""

from collections.abc import Sequence
from typing import Protocol

from django.conf import settings
from tokenizers import Tokenizer

from provenance.errors import Refused
from provenance.runtime import local_models
from provenance.runtime.local_models import MULTILINGUAL_RERANKER
from provenance.runtime.networks import network
from provenance.search.model_servers import ServerReranker, is_resting
from provenance.search.model_slot import Slot
from provenance.text.english import is_english

_TOKENS = 256
_QUESTION_CHARACTERS, _TEXT_CHARACTERS = 500, 5000


class Reranker(Protocol):
    name: str

    def log_odds(self, question: str, texts: Sequence[str]) -> list[float]:
        """That each text answers the question. A server may raise `encoders.Unavailable`."""


def reranker_for(question: str, texts: Sequence[str] = ()) -> Reranker | None:
    """The model that reads this question, and these texts if they are known. Never downloads.

    None when reranking is off, the model is not at hand or its server just failed. The default model
    is not used for English alone, where it gives too little for its time.
    """
    if settings.COUNTERFOIL_RERANK and (url := settings.COUNTERFOIL_RERANK_URL):
        return None if is_resting(url) else ServerReranker()
    if not is_local():
        return None
    if settings.COUNTERFOIL_RERANK_MODEL:
        return _slot.get()
    return None if all(map(is_english, [question, *texts])) else _slot.get(is_needed=False)


def is_local() -> bool:
    is_on = settings.COUNTERFOIL_RERANK and settings.COUNTERFOIL_EMBEDDINGS
    return is_on and not settings.COUNTERFOIL_RERANK_URL


def local_name() -> str:
    return settings.COUNTERFOIL_RERANK_MODEL or MULTILINGUAL_RERANKER


class LocalReranker:
    def __init__(self, name: str) -> None:
        self.name = name
        weights = local_models.weights_of(name)
        try:
            self._tokenizer = Tokenizer.from_file(str(local_models.folder_of(weights) / "tokenizer.json"))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_TOKENS)
            self._logits = network(weights)
            self._score("a", "a")  # a model of another kind fails here, not later
        except Exception as error:  # the tokenizer and the runtime raise plain exceptions
            raise Refused(f"The model {name} could not be loaded. {error}") from error

    def log_odds(self, question: str, texts: Sequence[str]) -> list[float]:
        question = question[:_QUESTION_CHARACTERS].encode(errors="replace").decode()
        return local_models.on_every_core(lambda text: self._score(question, text), texts)

    def _score(self, question: str, text: str) -> float:
        logits = self._logits(self._tokenizer.encode(question, text[:_TEXT_CHARACTERS])).tolist()
        return float(logits[0] if len(logits) == 1 else logits[-1] - logits[0])


_slot = Slot("rerank", lambda download: LocalReranker(local_name()), ("COUNTERFOIL_RERANK_MODEL",))
