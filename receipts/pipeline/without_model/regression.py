"""A logistic regression from a message's letters, and its embedding where there is one, to its kind."""

import re
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
from django.conf import settings

from provenance.search.encoders import Encoder
from provenance.text.characters import fold, language_of, sha256
from receipts.pipeline.intent import EXAMPLES, Intent, clauses, examples

KINDS = list(Intent)
_BUCKETS = 16384
_GRAMS = {"en": (3, 4, 5), "ja": (1, 2, 3)}
_NEGATIVE = re.compile(
    r"\b(?:no|not|never|nobody|without|dont|cant)\b|n['’]t\b|ない|なく|なかった|ません|不要"
)
_PENALTY = 0.03
_STEPS = 400

_weights: dict[tuple[str, int], np.ndarray] = {}
_fitting = threading.Lock()


def chances(texts: Sequence[str], model: Encoder | None) -> np.ndarray:
    """A row for each text, and a column for each of `KINDS`. A server may raise `Unavailable`."""
    features = _features(texts, model)
    key = (model.name if model else "", features.shape[1])  # a server may put another model behind its name
    with _fitting:
        if key not in _weights:
            _weights[key] = _stored(model, key[1])
    return _softmax(features @ _weights[key])


def _stored(model: Encoder | None, width: int) -> np.ndarray:
    """Weights for the default models come with Counterfoil. Any other model's are fitted once."""
    own = Path(settings.COUNTERFOIL_DATA_DIR) / "intents"
    for folder in (EXAMPLES, own):
        with suppress(OSError, ValueError, EOFError):
            if len(weights := np.load(folder / file_name(model))) == width:
                return weights.astype(np.float32)
    return fit(model, own)


def fit(model: Encoder | None, folder: Path) -> np.ndarray:
    is_english_only = model and not model.multilingual
    texts, kinds, _ = zip(*examples("en"), *([] if is_english_only else examples("ja")), strict=True)
    weights = _fitted(_features(texts, model), kinds).astype(np.float16)
    with suppress(OSError):  # then the next process fits them again
        folder.mkdir(exist_ok=True)
        np.save(unfinished := folder / f"{uuid4().hex}.npy", weights)
        unfinished.replace(folder / file_name(model))
    return weights.astype(np.float32)


def file_name(model: Encoder | None) -> str:
    """The name of a weights file. It changes with the model, the examples and the constants above."""
    reader = (model.name, settings.COUNTERFOIL_EMBEDDING_QUERY_PREFIX) if model else None
    taught = [(text, KINDS.index(kind)) for text, kind, _ in (*examples("en"), *examples("ja"))]
    return (
        f"{sha256(ascii((reader, taught, _BUCKETS, _GRAMS, _NEGATIVE.pattern, _PENALTY, _STEPS)))[:12]}.npy"
    )


def _features(texts: Sequence[str], model: Encoder | None) -> np.ndarray:
    """A constant, the hashed runs of letters, pairs of words and denials, and the embedding."""
    letters = np.zeros((len(texts), _BUCKETS), np.float32)
    for row, text in zip(letters, texts, strict=True):
        words = fold(text).split()
        spaced, sizes = f" {' '.join(words)} ", _GRAMS[language_of(text)]
        grams = [spaced[at : at + size] for size in sizes for at in range(len(spaced) - size + 1)]
        grams += [f"{one}|{two}" for one, two in zip(["", *words], [*words, ""], strict=True)]
        grams += _denied(text)
        row[[zlib.crc32(gram.encode(errors="replace")) % _BUCKETS for gram in grams]] = 1
    letters /= np.linalg.norm(letters, axis=1, keepdims=True)
    return np.hstack([np.ones_like(letters[:, :1]), letters, *([model.queries(texts)] if model else [])])


def _denied(text: str) -> list[str]:
    """The runs of each negative clause again, marked, so that "no bot, a human" is not its reverse."""
    negative = [f" {each.strip()} " for each in clauses(text) if _NEGATIVE.search(each)]
    size = _GRAMS[language_of(text)][1]
    return [f"¬{each[at : at + size]}" for each in negative for at in range(len(each) - size + 1)]


def _fitted(features: np.ndarray, kinds: Sequence[Intent]) -> np.ndarray:
    """By gradient descent with momentum, on the examples' inner products: they are fewer than features."""
    # Models spread their vectors differently. Centred and scaled, every model's weigh as much as the letters.
    centre, scale = features.mean(axis=0), np.ones(features.shape[1], np.float32)
    centre[0] = 0
    centred = np.subtract(features, centre, out=features)  # in place, since it is large
    scale[0] = 0.2
    if (vectors := centred[:, 1 + _BUCKETS :]).any():
        scale[1 + _BUCKETS :] = len(vectors) ** 0.5 / np.linalg.norm(vectors)
    centred *= scale
    products = centred @ centred.T
    wanted = np.eye(len(KINDS), dtype=np.float32)[[KINDS.index(kind) for kind in kinds]]
    rate = 2 / np.abs(products).sum(axis=1).max()
    shares = speed = np.zeros_like(wanted)
    for _ in range(_STEPS):
        ahead = shares + 0.97 * speed
        speed = 0.97 * speed - rate * (_softmax(products @ ahead) - wanted + _PENALTY * ahead)
        shares = shares + speed
    weights = centred.T @ shares * scale[:, None]
    weights[0] -= centre @ weights
    return weights


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
