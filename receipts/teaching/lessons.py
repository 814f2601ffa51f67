"""Staff say what answers a question. An asker's press only proposes it."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils.translation import gettext as _

from provenance.erasure import any_erased
from provenance.errors import Refused
from provenance.kinds import Kind
from provenance.models import Passage, Source
from provenance.text.characters import sha256
from receipts.models import Lesson, Receipt
from receipts.signals import suggestion_pressed
from receipts.teaching.sameness import key_of
from receipts.teaching.sections import passage_shown
from receipts.teaching.wordings import embed_soon, index_lesson
from receipts.values import Evidence

Answer = Passage | Source  # a section, or an FAQ's record


@transaction.atomic
def teach(receipt: Receipt, answer: Answer, *, by: User) -> Lesson:
    """Records what answers the receipt's question, in place of anything that was taught for it before."""
    if (lesson := _propose(receipt, answer)) is None:
        raise Refused(_("The question or its answer was erased."))
    receipt.lessons.exclude(accepted_by=None).exclude(pk=lesson.pk).delete()
    accept([lesson.pk], by=by)
    return lesson


@transaction.atomic
def accept(ids: Collection[int], *, by: User) -> None:
    """Accepts proposals, and deletes the other proposals of the same question and answer."""
    for pk in ids:
        if lesson := proposals().filter(pk=pk).select_for_update().first():
            lesson.accepted_by = by
            lesson.save(update_fields=["accepted_by"])
            index_lesson(lesson)
            others = proposals().filter(source=lesson.source_id, heading=lesson.heading)
            key = key_of(lesson.question)
            same = [each.pk for each in others.select_related("receipt") if key_of(each.question) == key]
            others.filter(pk__in=same).delete()
    embed_soon()


def proposals() -> QuerySet[Lesson]:
    return Lesson.objects.filter(accepted_by=None)


def answer_behind(evidence: Evidence, question: str) -> Answer | None:
    if evidence.capture_id is None:
        return None
    if evidence.kind == Kind.FAQ:
        return Source.objects.filter(captures=evidence.capture_id, faq__isnull=False).first()
    return passage_shown(evidence.capture_id, evidence.excerpt, evidence.heading, question)


@receiver(suggestion_pressed)
def propose_what_was_pressed(asked: Receipt, evidence: Evidence, **signal: Any) -> None:
    if asked.via == Receipt.Via.TRIAL:  # staff press one in the playground only to see what it gives
        return
    if answer := answer_behind(evidence, asked.query or asked.question):
        _propose(asked, answer)


@transaction.atomic
def _propose(receipt: Receipt, answer: Answer) -> Lesson | None:
    """None if the question or answer is erased. It takes erasure's locks, so no erasure misses the lesson."""
    source = answer.source if isinstance(answer, Passage) else answer
    is_erased = any_erased([source.current_id or 0])
    if is_erased or not Receipt.objects.select_for_update(no_key=True).exclude(question="").filter(
        pk=receipt.pk
    ):
        return None
    place: dict[str, Any] = (
        {"heading": answer.heading, "text_hash": sha256(answer.text)} if isinstance(answer, Passage) else {}
    )
    return Lesson.objects.get_or_create(receipt=receipt, source=source, **place)[0]
