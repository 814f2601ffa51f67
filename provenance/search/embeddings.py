"""Giving passages their vectors: after an import, and never inside its transaction."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from provenance.errors import Refused
from provenance.models import Embedding, Passage
from provenance.runtime import local_models
from provenance.runtime.jobs import Queue, chore
from provenance.runtime.local_models import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, NotAtHand
from provenance.search import encoders, languages, model_problems, rerank, vector_index, vectors
from provenance.search.encoders import Encoder, passage_text
from provenance.text.characters import sha256
from provenance.text.english import is_mostly_latin

Progress = Callable[[int, int], None]  # how many are done, and of how many

_BATCH = 32
_RETRY_SECONDS = 120

_failed_at = -math.inf


def embed_missing(seconds: float = math.inf, progress: Progress | None = None) -> int:
    """Fetches the models and embeds the passages that have no vector, for about this long at most.

    Returns how many it did. What stood in the way is left for `notice`.
    """
    done = 0
    if settings.COUNTERFOIL_EMBEDDINGS:
        # An import and a server would both do the same passages. Without a time limit, wait for the other.
        with suppress(Timeout), _embedding_lock().acquire(blocking=seconds == math.inf):
            deadline = time.monotonic() + seconds
            while languages.identify_some() and time.monotonic() < deadline:
                pass
            in_english = [english for english in (True, False) if languages.has_sources(english=english)]
            done = _embed(_fetch_encoders(in_english), time.monotonic() + seconds, progress)
            if rerank.is_local() and (seconds == math.inf or not done):  # in the background, vectors go first
                is_named = bool(in_english and settings.COUNTERFOIL_RERANK_MODEL)
                _fetch_reranker(is_needed=is_named or not all(in_english))
    return done


# In short stretches, so that a server can stop without waiting.
@chore(Queue.FETCH, every=timedelta(seconds=5))
def embed_new_passages() -> None:
    global _failed_at
    if time.monotonic() - _failed_at > _RETRY_SECONDS:
        # One model that cannot be had must not slow the other down.
        is_stuck = not embed_missing(seconds=4) and _has_failed()
        _failed_at = time.monotonic() if is_stuck else -math.inf


def notice() -> str:
    """For staff: why search is not all that the settings ask for, or nothing. It loads no model."""
    notices = []
    if settings.COUNTERFOIL_EMBEDDINGS:
        if problem := model_problems.noted("embeddings"):
            notices += [_("Search uses words only."), problem]
        if problem := model_problems.noted("multilingual-embeddings"):
            notices += [_("Sources that are not English are found by words only."), problem]
        if not notices and (waiting := _waiting()):
            notices.append(_("Passages found by words only until they are embedded: %d.") % waiting)
    if problem := _rerank_problem():
        notices += [_("Search does not rerank."), problem]
    return " ".join(notices)


def _waiting() -> int:
    if encoders.is_configured():  # it is taken to be the model that stored a vector last
        models = list(Embedding.objects.order_by("-pk").values_list("model", flat=True)[:1])
    else:
        models = [encoders.stored_name(each) for each in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER)]
    return max(0, Passage.objects.count() - Embedding.objects.filter(model__in=models).count())


def _rerank_problem() -> str:
    reranks = rerank.is_local() or (settings.COUNTERFOIL_RERANK and settings.COUNTERFOIL_RERANK_URL)
    return model_problems.noted("rerank") if reranks else ""


def _has_failed() -> bool:
    embedding = model_problems.noted("embeddings") or model_problems.noted("multilingual-embeddings")
    return bool(embedding or (rerank.is_local() and _rerank_problem()))


def _fetch_encoders(in_english: list[bool]) -> dict[Encoder, QuerySet[Passage]]:
    """The encoders that could be loaded, each with the passages that it should embed."""
    shares = {}
    slots = {encoders.slot_for(english=english): english for english in in_english}
    for role in ("embeddings", "multilingual-embeddings"):
        if all(slot.role != role for slot in slots):
            model_problems.clear(role)
    for slot, english in slots.items():
        try:
            model = slot.fetch()
        except Refused as refusal:
            model_problems.note(slot.role, str(refusal))
            continue
        if not settings.COUNTERFOIL_EMBEDDING_URL:  # a server is well only once it has answered
            model_problems.clear(slot.role)
        own = Passage.objects.filter(capture__language__is_english=english)
        shares[model] = Passage.objects.all() if encoders.is_configured() else own
    return shares


def _fetch_reranker(*, is_needed: bool) -> None:
    """Downloads the reranker without loading it, since this process may never answer a question."""
    if not is_needed:
        model_problems.clear("rerank")
        return
    try:
        local_models.weights_of(rerank.local_name())
    except NotAtHand:
        try:
            local_models.weights_of(rerank.local_name(), download=True)
        except Refused as refusal:
            model_problems.note("rerank", str(refusal))
        else:
            model_problems.clear("rerank")


def _embedding_lock() -> FileLock:
    database = sha256(str(connection.settings_dict["NAME"]))[:8]
    return FileLock(settings.COUNTERFOIL_DATA_DIR / f"embedding-{database}.lock")


def _embed(shares: dict[Encoder, QuerySet[Passage]], deadline: float, progress: Progress | None) -> int:
    names = [model.name for model in shares]
    missing = {model: own.exclude(embedding__model=model.name) for model, own in shares.items()}
    counts = {model: passages.count() for model, passages in missing.items()}
    done = 0
    try:
        for model, passages in missing.items():
            vector_index.build(model.name, names)
            last = 0
            while counts[model] and (not done or time.monotonic() < deadline):
                rows = passages.filter(pk__gt=last).order_by("pk").values_list("pk", *vectors.READ)[:_BATCH]
                texts = {pk: passage_text(*parts) for pk, *parts in rows}
                if not texts:
                    vector_index.build(model.name, names)
                    break
                _store(model, texts)
                done, last = done + len(texts), max(texts)
                if progress:
                    progress(done, max(done, sum(counts.values())))
    except Refused as refusal:
        model_problems.note("embeddings", str(refusal))
    return done


def _store(model: Encoder, texts: dict[int, str]) -> None:
    # Only a configured model is given sources in a script that it cannot read.
    reads_all = model.multilingual or not encoders.is_configured()
    readable = {pk: text for pk, text in texts.items() if reads_all or is_mostly_latin(text)}
    made = dict(zip(readable, model.passages(list(readable.values())), strict=True))
    vectors.store(model.name, {pk: made.get(pk) for pk in texts})
