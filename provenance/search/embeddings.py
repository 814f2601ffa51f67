"""Giving passages their vectors: after an import, and never inside its transaction."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from provenance.models import Embedding, Passage
from provenance.runtime import local_models
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import Queue, chore
from provenance.search import encoders, model_problems, vector_index, vectors
from provenance.search.encoders import Encoder, passage_text
from provenance.text.characters import sha256

Progress = Callable[[int, int], None]  # how many are done, and of how many

_BATCH = 32
_RETRY_SECONDS = 120
_LAST_LATIN = "\u024f"

_failed_at = -math.inf


def embed_missing(seconds: float = math.inf, progress: Progress | None = None) -> int:
    """Fetches the models and embeds the passages that have no vector, for about this long at most.

    Returns how many it did. What stood in the way is left for `notice`.
    """
    done = 0
    if settings.COUNTERFOIL_MODELS and not settings.COUNTERFOIL_RERANK_URL and Passage.objects.exists():
        _fetch_reranker()
    if settings.COUNTERFOIL_EMBEDDINGS and Passage.objects.exists():
        # An import and a server would both do the same passages. Without a time limit, wait for the other.
        with suppress(Timeout), _turn().acquire(blocking=seconds == math.inf):
            done = _embed(time.monotonic() + seconds, progress)
    return done


# In short stretches, so that a server can stop without waiting.
@chore(Queue.FETCH, every=timedelta(seconds=5))
def embed_new_passages() -> None:
    global _failed_at
    if time.monotonic() - _failed_at > _RETRY_SECONDS:
        embed_missing(seconds=4)
        _failed_at = time.monotonic() if _embedding_problem() or _download_problem() else -math.inf


def notice() -> str:
    """For staff: why search is not all that the settings ask for, or nothing. It loads no model."""
    notices = []
    if problem := _embedding_problem():
        notices += [_("Search uses words only."), problem]
    elif settings.COUNTERFOIL_EMBEDDINGS and (waiting := _waiting()):
        notices.append(_("Passages found by words only until they are embedded: %d.") % waiting)
    reranks = settings.COUNTERFOIL_MODELS or settings.COUNTERFOIL_RERANK_URL
    if reranks and (problem := model_problems.noted("rerank")):
        notices += [_("Search does not rerank."), problem]
    return " ".join(notices)


def _waiting() -> int:
    """The model in use is taken to be the one that stored a vector last."""
    model = Embedding.objects.order_by("-pk").values("model")[:1]
    return max(0, Passage.objects.count() - Embedding.objects.filter(model=model).count())


def _embedding_problem() -> str:
    return model_problems.noted("embeddings") if settings.COUNTERFOIL_EMBEDDINGS else ""


def _download_problem() -> bool:
    is_local = settings.COUNTERFOIL_MODELS and not settings.COUNTERFOIL_RERANK_URL
    return bool(is_local and model_problems.noted("rerank"))


def _fetch_reranker() -> None:
    """Without loading it: this process may never answer a question."""
    name = settings.COUNTERFOIL_RERANK_MODEL
    try:
        local_models.torch_folder(name)
    except Refused:
        try:
            local_models.fetch(name)
        except Refused as refusal:
            model_problems.note("rerank", str(refusal))
        else:
            model_problems.clear("rerank")


def _turn() -> FileLock:
    database = sha256(str(connection.settings_dict["NAME"]))[:8]
    return FileLock(settings.COUNTERFOIL_DATA_DIR / f"embedding-{database}.lock")


def _embed(deadline: float, progress: Progress | None) -> int:
    done = last = 0
    try:
        model = encoders.fetch_encoder()
        if not settings.COUNTERFOIL_EMBEDDING_URL:  # a server is well only once it has answered
            model_problems.clear("embeddings")
        vector_index.build(model.name)
        total = Passage.objects.count() - Embedding.objects.filter(model=model.name).count()
        missing = Passage.objects.exclude(embedding__model=model.name).order_by("pk")
        while total > 0 and (not done or time.monotonic() < deadline):
            rows = missing.filter(pk__gt=last).values_list("pk", *vectors.READ)[:_BATCH]
            texts = {pk: passage_text(*parts) for pk, *parts in rows}
            if not texts:
                vector_index.build(model.name)
                break
            _store(model, texts)
            done, last = done + len(texts), max(texts)
            if progress:
                progress(done, max(done, total))
    except Refused as refusal:
        model_problems.note("embeddings", str(refusal))
    return done


def _store(model: Encoder, texts: dict[int, str]) -> None:
    readable = {pk: text for pk, text in texts.items() if model.multilingual or _is_mostly_latin(text)}
    made = dict(zip(readable, model.passages(list(readable.values())), strict=True))
    vectors.store(model.name, {pk: made.get(pk) for pk in texts})


def _is_mostly_latin(text: str) -> bool:
    """To three quarters, given that a character of Japanese says about as much as three letters."""
    if text.isascii():
        return True
    letters = [character for character in text if character.isalpha()]
    others = sum(character > _LAST_LATIN for character in letters)
    return others * 9 <= len(letters) - others
