"""The model that reads a question and a passage together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from django.conf import settings

from provenance.runtime import local_models
from provenance.search.model_servers import ServerReranker, is_resting
from provenance.search.model_slot import Slot

_TOKENS = 256
_QUESTION_CHARACTERS, _TEXT_CHARACTERS = 500, 5000


class Reranker(Protocol):
    name: str

    def log_odds(self, question: str, texts: Sequence[str]) -> list[float]:
        """That each text answers the question. A server may raise `encoders.Unavailable`."""


def reranker() -> Reranker | None:
    """None when there is none, it is not at hand or its server just failed. Never downloads."""
    if url := settings.COUNTERFOIL_RERANK_URL:
        return None if is_resting(url) else ServerReranker()
    return slot.get() if settings.COUNTERFOIL_MODELS else None


class LocalReranker:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        tokenizer, self._model = local_models.read_for_speed(folder, "classifier")
        self._has_types = "token_type_ids" in tokenizer.model_input_names
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)

    def log_odds(self, question: str, texts: Sequence[str]) -> list[float]:
        question = question[:_QUESTION_CHARACTERS].encode(errors="replace").decode()
        return local_models.on_every_core(lambda text: self._score(question, text), texts)

    def _score(self, question: str, text: str) -> float:
        import torch

        pair = self._tokenizer.encode(question, text[:_TEXT_CHARACTERS])
        types = {"token_type_ids": torch.tensor([pair.type_ids])} if self._has_types else {}
        with torch.inference_mode():
            logits = self._model(input_ids=torch.tensor([pair.ids]), **types).logits[0].tolist()
        return logits[0] if len(logits) == 1 else logits[-1] - logits[0]


def _load(download: bool) -> Reranker:
    name = settings.COUNTERFOIL_RERANK_MODEL
    return LocalReranker(name, local_models.fetch(name) if download else local_models.torch_folder(name))


slot = Slot("rerank", _load, ("COUNTERFOIL_RERANK_MODEL",))
