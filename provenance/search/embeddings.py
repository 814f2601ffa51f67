"""Giving passages their vectors: after an import, and never inside its transaction."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from provenance.models import Embedding, Passage
from provenance.runtime import local_models
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import Queue, chore
from provenance.search import encoders, vectors
from provenance.search.encoders import Encoder, passage_text

logger = logging.getLogger(__name__)

_BATCH = 64
_RETRY_SECONDS = 3600


def embed_missing(seconds: float = float("inf"), progress: Callable[[int, int], None] | None = None) -> int:
    """Fetches the models and embeds the passages that have no vector, for about this long at most.

    Returns how many it did. What stood in the way is left for `notice`.
    """
    if not Passage.objects.exists():
        return 0
    done = 0
    try:
        if settings.COUNTERFOIL_EMBEDDINGS:
            done = _embed(encoders.fetch_encoder(), time.monotonic() + seconds, progress)
        if settings.COUNTERFOIL_MODELS and not settings.COUNTERFOIL_RERANK_URL:
            local_models.fetch(settings.COUNTERFOIL_RERANK_MODEL)
    except Refused as refusal:
        _problem_file().write_text(str(refusal))
    else:
        _problem_file().unlink(missing_ok=True)
    return done


def notice() -> str:
    """Why search by meaning is not all there, for staff. Empty when it is, or when it is switched off."""
    return _problem_file().read_text() if _problem_file().exists() else ""


@chore(Queue.FETCH, every=timedelta(seconds=30))
def embed_new_passages() -> None:
    embed_missing(seconds=25)


def _embed(model: Encoder, deadline: float, progress: Callable[[int, int], None] | None) -> int:
    total = Passage.objects.count() - Embedding.objects.filter(model=model.name).count()
    missing = Passage.objects.exclude(embedding__model=model.name).order_by("pk")
    done = last = 0
    while total > 0 and time.monotonic() < deadline:
        rows = list(missing.filter(pk__gt=last).values_list("pk", *vectors.READ)[:_BATCH])
        if not rows:
            break
        texts = {pk: passage_text(*parts) for pk, *parts in rows}
        readable = {pk: text for pk, text in texts.items() if model.multilingual or _is_mostly_latin(text)}
        made = dict(zip(readable, model.passages(list(readable.values())), strict=True))
        vectors.store(model.name, {pk: made.get(pk) for pk in texts})
        done, last = done + len(rows), rows[-1][0]
        if progress:
            progress(done, max(done, total))
    return done


def _is_mostly_latin(text: str) -> bool:
    """A character of Japanese says about as much as three letters, and takes three bytes."""
    other = (
        sum(character.isalpha() for character in text if character > "\u024f") if not text.isascii() else 0
    )
    return not other or other * 9 < sum(character.isalpha() for character in text if character <= "\u024f")


def _problem_file() -> Path:
    return settings.COUNTERFOIL_DATA_DIR / "embedding_problem"
