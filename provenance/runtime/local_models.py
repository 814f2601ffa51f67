"""Models that run in this process: where their files are."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from provenance.errors import Refused
from provenance.runtime.networks import GRAPHS, graph_for

T = TypeVar("T")

ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "ibm-granite/granite-embedding-97m-multilingual-r2"
MULTILINGUAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# Stored vectors and fitted thresholds belong to these exact weights.
REVISIONS = {
    ENGLISH_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_ENCODER: "d0638e6c9b1f30388df3fd3187951b547c422883",
    MULTILINGUAL_RERANKER: "1427fd652930e4ba29e8149678df786c240d8825",
}
_ONNX = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"


class NotAtHand(Refused):
    """The model's files are not on this machine."""


def folder(name: str, files: Sequence[str], *, download: bool = False) -> Path:
    """Where the model is. `name` is a folder, or a name on Hugging Face with an optional `@revision`."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if (path := Path(name).expanduser()).is_dir():
        return path
    if not sys.stderr.isatty():
        disable_progress_bars()
    repository, _, revision = name.partition("@")
    try:
        return Path(
            snapshot_download(
                repository,
                revision=revision or REVISIONS.get(repository),
                allow_patterns=list(files),
                local_files_only=not download,
            )
        )
    except Exception as error:  # the client passes on the errors of its HTTP library and of the disk
        if not download:
            raise NotAtHand(f"The model {name} has not been downloaded.") from error
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise NotAtHand(
            f"The model {name} is not a folder, and could not be downloaded ({cause})."
        ) from error


def weights_of(name: str, others: Sequence[str] = (), *, download: bool = False) -> Path:
    """The model's file of weights. Its tokenizer and the `others` that it has are at hand as well."""
    has_graph = (GRAPHS / f"{Path(name).name.partition('@')[0]}.onnx").exists()
    for files in [(_SAFETENSORS, "config.json")] if has_graph else [(each,) for each in _ONNX]:
        path = folder(name, (*files, "tokenizer.json", *others), download=download)
        usable = (_SAFETENSORS, *_ONNX) if graph_for(path / "config.json") else _ONNX
        found = next((path / each for each in usable if (path / each).exists()), None)
        if found and (path / "tokenizer.json").exists():
            return found
    raise NotAtHand(
        f"The model {name} lacks tokenizer.json or ONNX weights. "
        "Export it to ONNX, run it on a server, or remove the setting that names it."
    )


def folder_of(weights: Path) -> Path:
    return weights.parent.parent if weights.parent.name == "onnx" else weights.parent


def on_every_core(run: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    """Models run on one thread each, so that none spins while it waits. Several texts run side by side."""
    if len(texts) < 2:
        return [run(text) for text in texts]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        # The longest first, so that no core is left alone with one at the end.
        runs = {text: pool.submit(run, text) for text in sorted(set(texts), key=len, reverse=True)}
        return [runs[text].result() for text in texts]
