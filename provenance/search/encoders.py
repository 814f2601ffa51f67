"""The models that turn questions and passages into vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from django.conf import settings

from provenance.runtime.local_models import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from provenance.runtime.sql import rows
from provenance.search.local_encoder import LocalEncoder
from provenance.search.model_servers import ServerEncoder, Unavailable, is_resting
from provenance.search.model_slot import Slot
from provenance.text.english import is_english
from provenance.text.links import without_links

__all__ = ["Encoder", "Unavailable", "encoder_for", "encoders_reading", "fetch_encoder", "passage_text"]


class Encoder(Protocol):
    """Safe to share between threads. Rows are float32, of length 1. A server may raise `Unavailable`."""

    name: str  # vectors are stored under it, and it changes with anything that would change them
    multilingual: bool

    def queries(self, texts: Sequence[str]) -> np.ndarray: ...

    def passages(self, texts: Sequence[str]) -> np.ndarray: ...


def encoder_for(text: str) -> Encoder | None:
    """The model that reads this text. Never downloads.

    None when embeddings are off, no such model is at hand or its server just failed.
    """
    if not settings.COUNTERFOIL_EMBEDDINGS:
        return None
    if is_configured():
        model = _configured.get()
        if model is None or (isinstance(model, ServerEncoder) and is_resting(model.url)):
            return None
        return model if model.multilingual or is_english(text) else None
    return (_english.get(is_needed=False) if is_english(text) else None) or _multilingual.get(is_needed=False)


def encoders_reading(question: str) -> list[Encoder]:
    """The models that have stored vectors and can read this question, the English one first."""
    if not settings.COUNTERFOIL_EMBEDDINGS or is_configured():
        models = [encoder_for(question)]
    else:
        models = [
            _english.get() if stored_name(ENGLISH_ENCODER) and is_english(question) else None,
            _multilingual.get() if stored_name(MULTILINGUAL_ENCODER) else None,
        ]
    return [model for model in models if model]


def fetch_encoder(*, english: bool = True) -> Encoder:
    """For English sources or for the others, downloaded unless it is at hand. Raises `Refused`."""
    return slot_for(english=english).fetch()


def slot_for(*, english: bool) -> Slot[Encoder]:
    return _configured if is_configured() else _english if english else _multilingual


def is_configured() -> bool:
    """Whether the settings name one model for every language."""
    return bool(settings.COUNTERFOIL_EMBEDDING_URL or settings.COUNTERFOIL_EMBEDDING_MODEL)


def stored_name(model: str) -> str:
    """The name that a local model's vectors have, or nothing if it has none. It loads no model."""
    start = f"{Path(model).name}@"
    # An index answers this comparison at once, which it would not do for LIKE.
    names = rows("SELECT model FROM provenance_embedding WHERE model >= %s ORDER BY model LIMIT 1", start)
    return next((name for (name,) in names if name.startswith(start)), "")


def passage_text(title: str, heading: str, text: str) -> str:
    """A passage as the models read it."""
    above = heading if heading.startswith(title) else " > ".join(filter(None, [title, heading]))
    return f"{above}\n{without_links(text)}"


def _load_configured(download: bool) -> Encoder:
    if settings.COUNTERFOIL_EMBEDDING_URL:
        return ServerEncoder()
    return LocalEncoder(settings.COUNTERFOIL_EMBEDDING_MODEL, download=download)


_SETTINGS = ("COUNTERFOIL_EMBEDDING_",)
_configured = Slot("embeddings", _load_configured, _SETTINGS)
_english: Slot[Encoder] = Slot(
    "embeddings", lambda download: LocalEncoder(ENGLISH_ENCODER, download=download), _SETTINGS
)
_multilingual: Slot[Encoder] = Slot(
    "multilingual-embeddings",
    lambda download: LocalEncoder(MULTILINGUAL_ENCODER, download=download),
    _SETTINGS,
)
