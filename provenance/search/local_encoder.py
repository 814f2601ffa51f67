"""An embedding model in this process, on ONNX Runtime."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from tokenizers import Tokenizer

from provenance.errors import Refused
from provenance.runtime import local_models
from provenance.runtime.networks import network
from provenance.search.model_servers import spaced, unit_rows
from provenance.search.recent_vectors import RecentVectors

RECIPE_FILES = (
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_*.json",
)
_USUAL_TOKENS, _MOST_TOKENS = 256, 512
_CHARACTERS_A_TOKEN = 20  # at most, so that a huge text is not tokenised only to be cut
_JAPANESE_SAMPLE = "請求書の確認と権限の設定"
_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}


@dataclass(frozen=True)
class Recipe:
    """How a model wants to be used: by the settings, or else by its sentence-transformers files."""

    pooling: str
    tokens: int
    query_prefix: str
    passage_prefix: str

    @classmethod
    def of(cls, folder: Path, most_tokens: int) -> "Recipe":
        steps = {each["type"].rpartition(".")[2] for each in _json(folder / "modules.json")}
        if others := steps - {"Transformer", "Pooling", "Normalize"}:
            raise Refused(f"It has a {min(others)} step, which only an embeddings server can run.")
        prompts = _json(folder / "config_sentence_transformers.json").get("prompts") or {}
        length = _json(folder / "sentence_bert_config.json").get("max_seq_length") or _USUAL_TOKENS
        return cls(
            _pooling(_json(folder / "1_Pooling/config.json")),
            settings.COUNTERFOIL_EMBEDDING_TOKENS or min(length, most_tokens),
            spaced(settings.COUNTERFOIL_EMBEDDING_QUERY_PREFIX) or prompts.get("query", ""),
            spaced(settings.COUNTERFOIL_EMBEDDING_PASSAGE_PREFIX)
            or prompts.get("document")
            or prompts.get("passage", ""),
        )


class LocalEncoder:
    def __init__(self, model: str, *, download: bool = False) -> None:
        weights = local_models.weights_of(model, RECIPE_FILES, download=download)
        folder, self._recent = local_models.folder_of(weights), RecentVectors()
        # Reading on takes the multilingual model a third longer, and finds no more answers.
        most_tokens = _USUAL_TOKENS if model == local_models.MULTILINGUAL_ENCODER else _MOST_TOKENS
        try:
            self._recipe = recipe = Recipe.of(folder, most_tokens)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._states = network(weights)
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(recipe.tokens)
            self._vector("a " * recipe.tokens)  # a length that the model cannot take fails here, not later
        except Exception as error:  # the tokenizer and the runtimes raise plain exceptions
            raise Refused(f"The model {model} could not be loaded. {error}") from error
        sample = self._tokenizer.encode(_JAPANESE_SAMPLE).tokens
        self.multilingual = not {"[UNK]", "<unk>"} & set(sample)
        digest = hashlib.sha256(repr((recipe.pooling, recipe.tokens, recipe.passage_prefix)).encode())
        for path in (weights, folder / "tokenizer.json"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.name = f"{Path(model).name.partition('@')[0]}@{digest.hexdigest()[:12]}"

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        return self._recent.of([self._recipe.query_prefix + text for text in texts], self._embed)

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed([self._recipe.passage_prefix + text for text in texts])

    def _embed(self, texts: list[str]) -> np.ndarray:
        # One text a run: a quantised model scales by its whole input, so a batch would change each vector.
        vectors = local_models.on_every_core(self._vector, texts)
        return unit_rows(np.array(vectors)) if vectors else np.empty((0, 0), np.float32)

    def _vector(self, text: str) -> np.ndarray:
        start = text[: self._recipe.tokens * _CHARACTERS_A_TOKEN].encode(errors="replace").decode()
        return _POOLINGS[self._recipe.pooling](self._states(self._tokenizer.encode(start)))


def _pooling(config: dict[str, Any]) -> str:
    if settings.COUNTERFOIL_EMBEDDING_POOLING != "auto":
        return settings.COUNTERFOIL_EMBEDDING_POOLING
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if "_mode_" in key and on]
    named = config.get("pooling_mode") or "+".join(flags) or "mean"
    pooling = {"cls_token": "cls", "mean_tokens": "mean"}.get(named, named)
    if pooling not in _POOLINGS:
        raise Refused(f"It pools by {named}, which only an embeddings server can do.")
    return pooling


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
