"""Removing erased text from the ledger and from conversations. An attempt keeps its hold on its target."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from delivery.chat import handoff, questions
from delivery.chat.outbox import cancel, unsent_drafts
from delivery.chat.waiting import open_handoff
from delivery.erasure import copies
from delivery.ledger.reasons import Reason
from delivery.ledger.states import move
from delivery.models import Attempt, Conversation, Handoff, Message, Note, Transition
from delivery.models.attempts import NAMES_NOBODY, UNSENT, State
from delivery.models.conversations import UNSETTLED
from provenance.erasure import erase_sources, sources_erasing, sources_locked
from provenance.erasure_queue import erase, eraser
from provenance.models import Capture, Source
from provenance.retention import ACTOR, cutoff, expire
from provenance.runtime.jobs import Queue, chore
from receipts.models import Faq, Receipt
from receipts.records.erasure import drafts_erased
from receipts.teaching.wordings import index_faq

# Asker ids that are erased, being often email addresses. A chat service's id stays, as the ledger's target.
SIGNED = Q(account__channel__in=["web", "email"]) & ~Q(asker_id="")


@receiver(sources_locked)
def close_their_questions(sources: list[Source], actor: str, **signal: Any) -> None:
    """Runs before the drafts are erased, since that would hand an erased question to a person."""
    asked = Message.objects.filter(capture__source__in=sources)
    _lock(asked.values("conversation"))
    # Not filtered by status, or SQLite would start from every open question.
    unsettled = [
        message for message in asked if message.is_open or message.status == Message.Status.SUGGESTED
    ]
    questions.close(Message.objects.filter(pk__in=[each.pk for each in unsettled]), Message.Status.ERASED)
    for conversation in Conversation.objects.filter(pk__in=[each.conversation_id for each in unsettled]):
        cancel(
            unsent_drafts(conversation).filter(questions__in=unsettled).distinct(), Reason.ERASED, actor=actor
        )
        waiting = open_handoff(conversation)
        if waiting and not conversation.messages.filter(status__in=UNSETTLED).exists():
            if waiting.taken_at:
                questions.restart_the_wait(conversation)
            elif waiting.reason != Reason.PERSON_REQUESTED and actor != ACTOR:
                handoff.withdraw(conversation)


@receiver(sources_locked)
def forget_subjects(sources: list[Source], **signal: Any) -> None:
    """A mail's subject is its writer's words, and every reply repeats it."""
    theirs = Conversation.objects.filter(messages__capture__source__in=sources, address__has_key="subject")
    for conversation in theirs.distinct():
        _readdress(conversation, without=("subject",))


@receiver(drafts_erased)
def erase_answers(receipts: QuerySet[Receipt], actor: str, **signal: Any) -> None:
    erase_attempts.run(list(copies.answers_on(receipts)), actor)


@receiver(sources_erasing)
def erase_replies_to(sources: list[Source], actor: str, **signal: Any) -> None:
    # An FAQ is approved to outlast the conversation, so it goes on request and not with time.
    quoted = copies.quotations_of(sources, in_faqs=actor != ACTOR)
    erase_attempts.run(list(copies.replies_to(sources) | quoted.replies), actor)
    _forget_service_replies(
        list(Attempt.objects.filter(thread__source__in=sources).values_list("pk", flat=True))
    )
    for pk, text in quoted.notes.items():
        Note.objects.filter(pk=pk).update(text=text)
    for pk, question in quoted.faq_questions.items():
        Faq.objects.filter(pk=pk).update(question=question)
    for faq in Faq.objects.filter(pk__in=quoted.faq_questions):
        index_faq(faq)
    erase({erase_sources: quoted.faq_records}, actor=actor)


@eraser(size=100)
def erase_attempts(ids: list[int], actor: str) -> None:
    standing = Attempt.objects.filter(pk__in=ids, erased_at=None)
    _lock(standing.values("conversation"))
    attempts = list(standing.order_by("pk").select_for_update(no_key=True))
    for attempt in attempts:
        if attempt.state in (State.PREPARING, State.RESERVED):
            move(attempt, State.HELD, actor=actor, reason=Reason.ERASED)
    # With no text left to compare, an unknown attempt is not read back again. It keeps its target.
    standing.update(text="", approved_hash="", post={}, due_at=None, erased_at=timezone.now())
    _forget_service_replies(ids)
    Transition.objects.bulk_create(
        Transition(
            attempt=each, from_state=each.state, to_state=each.state, actor=actor, reason=Reason.ERASED
        )
        for each in attempts
    )
    erase({erase_sources: copies.echoes_of(ids)}, actor=actor)


@eraser(size=10)
def erase_conversations(ids: list[UUID], actor: str) -> None:
    """What staff wrote to a person, and about them, goes with what that person wrote."""
    _lock(ids)
    # Nobody is left to wait for an answer, or for a person.
    for conversation in Conversation.objects.filter(pk__in=ids):
        questions.close(conversation.messages.all(), Message.Status.ERASED)
        cancel(conversation.attempts.filter(state__in=UNSENT), Reason.ERASED, actor=actor)
    Handoff.objects.filter(conversation__in=ids, closed_at=None).update(
        closed_at=timezone.now(), ending=Handoff.Ending.WITHDRAWN, waiting_since=None
    )
    Conversation.objects.filter(pk__in=ids).update(state=Conversation.State.AI)
    Note.objects.filter(conversation__in=ids).delete()
    sources, attempts = copies.said_in(ids)
    if sources or attempts:  # and then once more, for whatever was said meanwhile
        erase({erase_sources: sources, erase_attempts: attempts, erase_conversations: ids}, actor=actor)
    else:
        erase_names.run(ids, actor)


@eraser(size=100)
def erase_names(ids: list[UUID], actor: str) -> None:
    conversations = Conversation.objects.filter(pk__in=ids)
    conversations.update(asker_name="", contact_email="")
    signed = [each.pk for each in conversations.annotate(is_signed=SIGNED) if each.is_signed]
    for conversation in conversations.filter(account__channel="email"):
        choices = Capture.objects.filter(
            source__channel="email", author_id=conversation.asker_id, message=None
        )
        choices.update(author_id="")
        _readdress(conversation, without=("asker", "subject", "references"))
    # Its token is revoked too, because a later erasure by that id would miss new messages.
    Conversation.objects.filter(pk__in=signed).update(asker_id="", token_hash="")
    Capture.objects.filter(message__conversation__in=signed).update(author_id="")


@eraser(size=500)
def erase_notes(ids: list[int], actor: str) -> None:
    Note.objects.filter(pk__in=ids).delete()


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_conversations() -> None:
    """What we said to a person, and about them, is kept no longer than what they said."""
    if before := cutoff(settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS):
        named = ~Q(asker_name="", contact_email="") | SIGNED
        expire(Conversation.objects.filter(named, updated_at__lt=before), erase_names)
        expire(Note.objects.filter(created_at__lt=before), erase_notes)
        said = Attempt.objects.filter(conversation__isnull=False, created_at__lt=before, erased_at=None)
        expire(said.exclude(NAMES_NOBODY), erase_attempts)


def _readdress(conversation: Conversation, *, without: Collection[str]) -> None:
    def rest(address: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in address.items() if name not in without}

    conversation.address = rest(conversation.lock().address)
    conversation.save(update_fields=["address"])
    for attempt in conversation.attempts.all():
        attempt.address = rest(attempt.address)
        if attempt.post:
            attempt.post["address"] = attempt.address
        attempt.save(update_fields=["address", "post", "version"])


def _lock(ids: Any) -> None:
    list(
        Conversation.objects.filter(pk__in=ids)
        .order_by("pk")
        .select_for_update(no_key=True)
        .values_list("pk")
    )


def _forget_service_replies(ids: Collection[int]) -> None:
    Transition.objects.filter(attempt__in=ids).update(detail="", service_reply="")
    # The new version stops a worker that still holds the old text from saving it.
    Attempt.objects.filter(pk__in=ids).update(detail="", version=F("version") + 1)
