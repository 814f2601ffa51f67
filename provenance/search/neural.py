"""Running the two models that search uses."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings

from provenance.runtime import local_models

_RERANK_TOKENS = 384
_EMBEDDING_TOKENS = 128
_QUESTION_CHARACTERS = 500


def passage_text(title: str, heading: str, text: str) -> str:
    above = heading if heading.startswith(title) else " > ".join(filter(None, [title, heading]))
    return f"{above}\n{text}"


def rerank(question: str, text: str) -> float:
    """The reranker's log-odds that the text answers the question. On a CPU a padded batch is no faster."""
    tokenizer, model = local_models.load(settings.COUNTERFOIL_RERANK_MODEL, "classifier")
    with local_models.in_use:
        pair = tokenizer(
            question[:_QUESTION_CHARACTERS],
            text,
            truncation=True,
            max_length=_RERANK_TOKENS,
            return_tensors="pt",
        )
    return float(model(**pair).logits[0, -1])


def embed(texts: Sequence[str]) -> Any:
    """A NumPy array with a vector of length 1 for each text."""
    tokenizer, model = local_models.load(settings.COUNTERFOIL_EMBEDDING_MODEL, "encoder")
    with local_models.in_use:
        batch = tokenizer(
            list(texts), truncation=True, max_length=_EMBEDDING_TOKENS, padding=True, return_tensors="pt"
        )
    summed = (model(**batch).last_hidden_state * batch["attention_mask"].unsqueeze(-1)).sum(1)
    return (summed / summed.norm(dim=1, keepdim=True)).numpy()
