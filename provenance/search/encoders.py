"""The model that turns questions and passages into vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from django.conf import settings

from provenance.runtime.local_models import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from provenance.search.local_encoder import LocalEncoder, weights_of
from provenance.search.model_servers import ServerEncoder, Unavailable, is_resting
from provenance.search.model_slot import Slot
from provenance.text.links import without_links

__all__ = ["Encoder", "Unavailable", "encoder", "fetch_encoder", "passage_text"]


class Encoder(Protocol):
    """Safe to share between threads. Rows are float32, of length 1. A server may raise `Unavailable`."""

    name: str  # vectors are stored under it, and it changes with anything that would change them
    multilingual: bool

    def queries(self, texts: Sequence[str]) -> np.ndarray: ...

    def passages(self, texts: Sequence[str]) -> np.ndarray: ...


def encoder() -> Encoder | None:
    """None when embeddings are off, the model is not at hand or its server just failed. Never downloads."""
    model = slot.get() if settings.COUNTERFOIL_EMBEDDINGS else None
    return None if isinstance(model, ServerEncoder) and is_resting(model.url) else model


def fetch_encoder() -> Encoder:
    """Downloads the model unless it is at hand. Raises `Refused`, with the cause."""
    return slot.fetch()


def passage_text(title: str, heading: str, text: str) -> str:
    """A passage as the models read it."""
    above = heading if heading.startswith(title) else " > ".join(filter(None, [title, heading]))
    return f"{above}\n{without_links(text)}"


def _load(download: bool) -> Encoder:
    if settings.COUNTERFOIL_EMBEDDING_URL:
        return ServerEncoder()
    usual = MULTILINGUAL_ENCODER if settings.COUNTERFOIL_MODELS else ENGLISH_ENCODER
    model = settings.COUNTERFOIL_EMBEDDING_MODEL or usual
    return LocalEncoder(model, weights_of(model, download=download))


slot = Slot("embeddings", _load, ("COUNTERFOIL_EMBEDDING_", "COUNTERFOIL_MODELS"))
