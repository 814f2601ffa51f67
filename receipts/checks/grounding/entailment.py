"""The entailment model of the models tier."""

from dataclasses import dataclass

from django.conf import settings

from provenance.runtime import local_models
from provenance.runtime.errors import Refused

MOST_TOKENS = 384


@dataclass(frozen=True)
class Judgement:
    entailment: float
    contradiction: float


def is_on() -> bool:
    return bool(settings.COUNTERFOIL_MODELS)


def judge(premise: str, hypothesis: str) -> Judgement:
    name = settings.COUNTERFOIL_ENTAILMENT_MODEL
    tokenizer, model = local_models.load(name, "classifier")
    with local_models.in_use:
        tokens = tokenizer(premise, hypothesis, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
    chances = model(**tokens).logits[0].softmax(-1).tolist()
    by_label = {label.lower(): chances[index] for index, label in model.config.id2label.items()}
    if "entailment" not in by_label:
        raise Refused(f"COUNTERFOIL_ENTAILMENT_MODEL names {name}, which has no label called entailment.")
    return Judgement(by_label["entailment"], by_label.get("contradiction", 0.0))
