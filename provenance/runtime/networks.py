"""Running a model's network on ONNX Runtime.

Some models are published only as safetensors. Their graphs are in `graphs/`, without weights, and take the
publisher's by name. scripts/export_graphs.py makes them.
"""

import json
import mmap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding

from provenance.errors import Refused

Network = Callable[[Encoding], np.ndarray]  # its first output, for one text

GRAPHS = Path(__file__).with_name("graphs")
_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
# Seven bits and a sign would overflow the sums of processors without VNNI.
_LARGEST = 63


def graph_for(config: Path) -> Path | None:
    """The graph of the model that this config.json describes."""
    try:
        described = json.loads(config.read_bytes()).items()
    except (OSError, ValueError, AttributeError):
        return None
    listings = sorted(GRAPHS.glob("*.json"))
    fitting = (each for each in listings if json.loads(each.read_bytes())["config"].items() <= described)
    return next((each.with_suffix(".onnx") for each in fitting), None)


def network(weights: Path) -> Network:
    """Safe to share between threads. Each run keeps to one."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised as well
    graph, table = weights, None
    if weights.suffix != ".onnx":
        graph, table, tensors = _bound(weights)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in tensors.values()]
        options.add_external_initializers(list(tensors), values)
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def run(tokens: Encoding) -> np.ndarray:
        given = {
            "input_ids": np.array([tokens.ids], np.int64),
            "attention_mask": np.array([tokens.attention_mask], np.int64),
            "token_type_ids": np.array([tokens.type_ids], np.int64),
        }
        if table is not None:
            given["rows"] = _floats(table[given["input_ids"]])
        return session.run(None, {name: given[name] for name in wanted})[0][0]

    return run


def _bound(weights: Path) -> tuple[Path, np.ndarray, dict[str, np.ndarray]]:
    """The graph, the vocabulary's table, and the other weights as the graph takes them."""
    if (graph := graph_for(weights.with_name("config.json"))) is None:
        raise Refused("It has no ONNX weights.")
    listing, stored = json.loads(graph.with_suffix(".json").read_bytes()), _mapped(weights)
    tensors = {name: _floats(stored[name]) for name in listing["others"]}
    for name in listing["matrices"]:
        matrix = _floats(stored[name])
        scale = np.abs(matrix).max(axis=1).clip(1e-12) / _LARGEST
        tensors[name] = np.ascontiguousarray(np.rint(matrix / scale[:, None]).astype(np.int8).T)
        tensors[f"{name}.scale"] = scale
    return graph, stored[listing["table"]], tensors


def _mapped(weights: Path) -> dict[str, np.ndarray]:
    """A safetensors file, left on disk: processes share the rows that are read, and the rest cost nothing."""
    with weights.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    header: dict[str, Any] = json.loads(data[8:start])
    return {
        name: np.ndarray(each["shape"], _TYPES[each["dtype"]], data, start + each["data_offsets"][0])
        for name, each in header.items()
        if each.get("dtype") in _TYPES
    }


def _floats(stored: np.ndarray) -> np.ndarray:
    """NumPy lacks bfloat16, which is the upper half of a float32."""
    is_bfloat = stored.dtype == np.uint16
    return (stored.astype(np.uint32) << 16).view(np.float32) if is_bfloat else stored.astype(np.float32)
