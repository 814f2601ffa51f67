"""Models that run in this process: where their files are, and loading those that need PyTorch."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, TypeVar

from provenance.runtime.errors import Refused

T = TypeVar("T")

ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "ibm-granite/granite-embedding-97m-multilingual-r2"
# Stored vectors and fitted thresholds belong to these exact weights.
REVISIONS = {
    ENGLISH_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_ENCODER: "d0638e6c9b1f30388df3fd3187951b547c422883",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
}
TORCH_FILES = ("*.json", "*.model", "vocab.txt", "merges.txt", "model*.safetensors")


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
        raise NotAtHand(
            f"The model {name} is not a folder, and could not be downloaded ({type(error).__name__})."
        ) from error


def fetch(name: str) -> Path:
    """Downloads a PyTorch model, unless it is at hand."""
    try:
        return torch_folder(name)
    except NotAtHand:
        _transformers()
        return torch_folder(name, download=True)


def torch_folder(name: str, *, download: bool = False) -> Path:
    path = folder(name, TORCH_FILES, download=download)
    if not any(path.glob("*.safetensors")) or not (path / "config.json").exists():
        raise NotAtHand(f"The model {name} lacks config.json or weights in safetensors.")
    return path


def read(path: Path, kind: Literal["classifier", "encoder"]) -> tuple[Any, Any]:
    transformers = _transformers()
    reader = transformers.AutoModel if kind == "encoder" else transformers.AutoModelForSequenceClassification
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(path)
        model = reader.from_pretrained(path, use_safetensors=True)
    except Exception as error:  # each file format has errors of its own
        raise Refused(f"The model in {path} could not be loaded: {error}") from error
    # Half precision, which some models are published in, is many times slower on most CPUs.
    return tokenizer, model.float().eval().requires_grad_(False)


def read_for_speed(path: Path, kind: Literal["classifier", "encoder"]) -> tuple[Any, Any]:
    """In bfloat16 where the processor has it, which keeps the scores. Eight bits would not."""
    tokenizer, model = read(path, kind)
    import torch

    torch.set_num_threads(1)  # see `on_every_core`
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return tokenizer, model.bfloat16() if capabilities.get("avx512_bf16") else model


def on_every_core(run: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    """Models run on one thread each, so that none spins while it waits. Several texts run side by side."""
    if len(texts) < 2:
        return [run(text) for text in texts]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(run, texts))


def _transformers() -> Any:
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError as error:
        raise Refused(
            "COUNTERFOIL_MODELS is on, but the models extra is missing. Install counterfoil[models]."
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
