"""Putting every model's cosines on one scale. Some give unrelated texts 0, and others 0.7."""

from provenance.search.encoders import Encoder

_QUESTIONS = ["How do I bake bread?", "What is the speed of light?", "Why is my train late?"]
_UNRELATED = [
    "The committee meets on the first Monday of each month.",
    "Violins have four strings, tuned in fifths.",
    "Press the red button to empty the printer's queue.",
]
_floors: dict[str, float] = {}


def scaled(model: Encoder, cosine: float) -> float:
    """0 for texts that have nothing in common, and 1 for the same text."""
    if model.name not in _floors:
        _floors[model.name] = max(0, float((model.queries(_QUESTIONS) @ model.passages(_UNRELATED).T).mean()))
    return (cosine - _floors[model.name]) / max(1e-6, 1 - _floors[model.name])
