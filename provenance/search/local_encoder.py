"""An embedding model in this process, on ONNX Runtime or PyTorch."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from tokenizers import Encoding, Tokenizer

from provenance.runtime import local_models
from provenance.runtime.errors import Refused
from provenance.runtime.local_models import ENGLISH_ENCODER, NotAtHand
from provenance.search.model_servers import spaced, unit_rows

_ONNX_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_RECIPE_FILES = (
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
    def of(cls, folder: Path) -> "Recipe":
        steps = {each["type"].rpartition(".")[2] for each in _json(folder / "modules.json")}
        if others := steps - {"Transformer", "Pooling", "Normalize"}:
            raise Refused(f"It has a {min(others)} step, which only an embeddings server can run.")
        prompts = _json(folder / "config_sentence_transformers.json").get("prompts") or {}
        length = _json(folder / "sentence_bert_config.json").get("max_seq_length") or _USUAL_TOKENS
        return cls(
            _pooling(_json(folder / "1_Pooling/config.json")),
            settings.COUNTERFOIL_EMBEDDING_TOKENS or min(length, _MOST_TOKENS),
            spaced(settings.COUNTERFOIL_EMBEDDING_QUERY_PREFIX) or prompts.get("query", ""),
            spaced(settings.COUNTERFOIL_EMBEDDING_PASSAGE_PREFIX)
            or prompts.get("document")
            or prompts.get("passage", ""),
        )


class LocalEncoder:
    def __init__(self, model: str, weights: Path) -> None:
        folder = weights.parent.parent if weights.parent.name == "onnx" else weights.parent
        try:
            self._recipe = recipe = Recipe.of(folder)
            self._tokenizer, self._states = (
                _onnx(folder, weights) if weights.suffix == ".onnx" else _torch(folder)
            )
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(recipe.tokens)
            self._vector("a " * recipe.tokens)  # a length that the model cannot take fails here, not later
        except Exception as error:  # the tokenizer and the runtimes raise plain exceptions
            raise Refused(f"The model {model} could not be loaded. {error}") from error
        sample = self._tokenizer.encode(_JAPANESE_SAMPLE).tokens
        self.multilingual = not {"[UNK]", "<unk>"} & set(sample)
        digest = hashlib.sha256(repr((recipe.pooling, recipe.tokens, recipe.passage_prefix)).encode())
        shards = [weights] if weights.suffix == ".onnx" else sorted(folder.glob("*.safetensors"))
        for path in [*shards, *folder.glob("tokenizer.json")]:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.name = f"{Path(model).name.partition('@')[0]}@{digest.hexdigest()[:12]}"

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed([self._recipe.query_prefix + text for text in texts])

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed([self._recipe.passage_prefix + text for text in texts])

    def _embed(self, texts: list[str]) -> np.ndarray:
        # One text a run: a quantised model scales by its whole input, so a batch would change each vector.
        vectors = local_models.on_every_core(self._vector, texts)
        return unit_rows(np.array(vectors)) if vectors else np.empty((0, 0), np.float32)

    def _vector(self, text: str) -> np.ndarray:
        start = text[: self._recipe.tokens * _CHARACTERS_A_TOKEN].encode(errors="replace").decode()
        return _POOLINGS[self._recipe.pooling](self._states(self._tokenizer.encode(start)))


def weights_of(model: str, *, download: bool = False) -> Path:
    """The model's file of weights: safetensors where PyTorch may be used, and otherwise ONNX."""
    given = Path(model).expanduser()
    only_onnx = model == ENGLISH_ENCODER or (given.is_dir() and not any(given.glob("*.safetensors")))
    if settings.COUNTERFOIL_MODELS and not only_onnx:
        folder = local_models.fetch(model) if download else local_models.torch_folder(model)
        return min(folder.glob("*.safetensors"))
    for weights in _ONNX_WEIGHTS:
        folder = local_models.folder(model, (weights, "tokenizer.json", *_RECIPE_FILES), download=download)
        if (folder / weights).exists() and (folder / "tokenizer.json").exists():
            return folder / weights
    raise NotAtHand(
        f"The model {model} lacks tokenizer.json or ONNX weights. Others need COUNTERFOIL_MODELS."
    )


def _onnx(folder: Path, weights: Path) -> tuple[Tokenizer, Callable[[Encoding], np.ndarray]]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised as well
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def states(tokens: Encoding) -> np.ndarray:
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        return session.run(None, {name: np.array([given[name]], np.int64) for name in wanted})[0][0]

    return Tokenizer.from_file(str(folder / "tokenizer.json")), states


def _torch(folder: Path) -> tuple[Tokenizer, Callable[[Encoding], np.ndarray]]:
    tokenizer, model = local_models.read_for_speed(folder, "encoder")
    import torch

    def states(tokens: Encoding) -> np.ndarray:
        with torch.inference_mode():
            return model(input_ids=torch.tensor([tokens.ids])).last_hidden_state[0].float().numpy()

    return tokenizer.backend_tokenizer, states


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
