"""Storing wordings with their vectors, so that a question embeds nothing but itself."""

import math
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from provenance.errors import Refused
from provenance.runtime.jobs import Queue, chore
from provenance.search.encoders import Encoder, encoder_for, fetch_encoder
from provenance.search.index import token
from provenance.text.english import is_english
from provenance.text.question_terms import read_question
from provenance.text.terms import terms
from receipts.models import Faq, Lesson, Wording
from receipts.policy.moderation import Moderator
from receipts.teaching.sameness import key_of

_BATCH = 32
_RETRY_SECONDS = 120

_failed_at = -math.inf


def index_faq(faq: Faq) -> None:
    """Brings the stored wordings in line with the FAQ's. An unchanged one keeps its vector."""
    if faq.record_id:
        own = Wording.objects.of_faqs().filter(source=faq.record_id)
        own.exclude(text__in=faq.wordings).delete()
        _add(sorted({*faq.wordings} - {*own.values_list("text", flat=True)}), source_id=faq.record_id)


def index_lesson(lesson: Lesson) -> None:
    _add([lesson.question], source_id=lesson.source_id, lesson_id=lesson.pk)


def index_missing(**signal: Any) -> None:
    """Runs after `migrate`, for the FAQs of a version that stored no wordings."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes("receipts")):
        for faq in Faq.objects.filter(record__wordings=None):
            index_faq(faq)


def embed_soon() -> None:
    """Embeds briefly after the commit, so that staff can try what they saved. The chore does the rest."""
    transaction.on_commit(lambda: embed_wordings(seconds=2, may_download=False), robust=True)


@chore(Queue.FETCH, every=timedelta(seconds=5))
def embed_new_wordings() -> None:
    global _failed_at
    if time.monotonic() - _failed_at > _RETRY_SECONDS and embed_wordings(seconds=4):
        _failed_at = time.monotonic()


def embed_wordings(seconds: float = math.inf, *, may_download: bool = True) -> str:
    """Embeds the wordings that lack this model's vector. Returns the problem, if there was one."""
    deadline, problem = time.monotonic() + seconds, ""
    for english in (True, False) if settings.COUNTERFOIL_EMBEDDINGS else ():
        if first := Wording.objects.filter(is_english=english).first():
            try:
                if may_download:
                    fetch_encoder(english=english)
                if model := encoder_for(first.text):
                    _embed(model, english, deadline)
            except Refused as refusal:
                problem = str(refusal)
    return problem


def as_embedded(text: str) -> str:
    return read_question(text).text or text


def _add(texts: Sequence[str], **owner: int) -> None:
    Wording.objects.bulk_create(
        Wording(
            text=text,
            key=key_of(text),
            tokens=" ".join({token(term) for term in terms(text)}),
            is_english=is_english(text),
            **owner,
        )
        for text in texts
    )


def _embed(model: Encoder, english: bool, deadline: float) -> None:
    missing = Wording.objects.filter(is_english=english).exclude(model=model.name)
    while time.monotonic() < deadline and (batch := dict(missing.values_list("pk", "text")[:_BATCH])):
        mask = Moderator().mask
        vectors = model.queries([as_embedded(mask(text)) for text in batch.values()])
        with transaction.atomic():
            for pk, vector in zip(batch, vectors, strict=True):
                made = {"model": model.name, "vector": vector.astype("<f2").tobytes()}
                missing.filter(pk=pk).update(**made, changed_at=timezone.now())
