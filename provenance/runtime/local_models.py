"""The optional local models. Each is loaded once a process, when it is first needed."""

import threading
from typing import Any, Literal

from provenance.runtime.errors import Refused

_loaded: dict[tuple[str, str], tuple[Any, Any]] = {}
_loading = threading.Lock()
# Hold this while using a tokenizer or a model: a fast tokenizer fails when two threads share it.
in_use = threading.RLock()


def load(name: str, kind: Literal["classifier", "encoder"]) -> tuple[Any, Any]:
    """The tokenizer and the model with this name on Hugging Face, or in this folder."""
    with _loading:
        if (name, kind) not in _loaded:
            _loaded[name, kind] = _read(name, kind)
        return _loaded[name, kind]


def _read(name: str, kind: str) -> tuple[Any, Any]:
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError as error:
        raise Refused(
            "COUNTERFOIL_MODELS is on, but the models extra is missing. Install counterfoil[models]."
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    reader = transformers.AutoModel if kind == "encoder" else transformers.AutoModelForSequenceClassification
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = reader.from_pretrained(name, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise Refused(f"The model {name} could not be loaded: {error}") from error
    # Half precision, which some models are published in, is many times slower on a CPU.
    return tokenizer, model.float().eval().requires_grad_(False)
