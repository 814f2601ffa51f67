"""Removing erased text from the ledger and from conversations. An attempt keeps its hold on its target."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from delivery.chat import handoff, questions
from delivery.chat.outbox import cancel, unsent_drafts
from delivery.chat.transcript import CONTEXT_MESSAGES
from delivery.erased_copies import erase_from_faqs, pattern_of
from delivery.ledger.reasons import Reason
from delivery.ledger.states import lock_conversation, move
from delivery.models import Attempt, Conversation, Handoff, Message, Note, Transition
from delivery.models.attempts import State
from delivery.models.conversations import UNSETTLED
from provenance.captures import message_key
from provenance.erasure import (
    after_erasure,
    author_erasing,
    erase_source,
    source_erasing,
    source_locked,
    source_locking,
)
from provenance.models import Source
from provenance.retention import ACTOR, cutoff
from provenance.runtime.jobs import Queue, chore
from receipts.models import Receipt
from receipts.records.erasure import drafts_erased, erase_receipts


@transaction.atomic
def erase_message(message: Message, *, actor: str) -> None:
    if message.capture:
        erase_source(message.capture.source, actor=actor)
    else:
        message.conversation.lock()
        # Our replies are no captures, so the receipts that had this one as context are found by position.
        later = message.conversation.messages.filter(pk__gt=message.pk).exclude(kind=Message.Kind.SYSTEM)
        informed = Q(questions__in=list(later[:CONTEXT_MESSAGES]))
        erase_receipts(Receipt.objects.filter(Q(attempts__message=message) | informed), actor=actor)
        erase_attempts(Attempt.objects.filter(message=message), actor=actor)


@receiver(source_locking)
def lock_its_conversations(source: Source, **signal: Any) -> None:
    """Answering and handoff lock the conversation first. Erasure must too, or the two deadlock."""
    asked = Message.objects.filter(capture__source=source).values("conversation")
    answered = Attempt.objects.filter(receipt__evidence__capture__source=source).values("conversation")
    touched = Conversation.objects.filter(pk__in=asked.order_by().union(answered.order_by()))
    list(touched.order_by("pk").select_for_update(no_key=True).values_list("pk"))


@receiver(source_locked)
def close_its_question(source: Source, actor: str, **signal: Any) -> None:
    """Before its drafts are erased, which would call a person to a question that is not there."""
    for message in Message.objects.filter(capture__source=source, status__in=UNSETTLED):
        conversation = message.conversation.lock()
        questions.close(Message.objects.filter(pk=message.pk), Message.Status.ERASED)
        cancel(unsent_drafts(conversation).filter(questions=message), Reason.ERASED, actor=actor)
        if (waiting := handoff.open_handoff(conversation)) and not questions.open_questions(
            conversation
        ).exists():
            if waiting.taken_at:
                handoff.restart_the_wait(conversation)
            elif waiting.reason != Reason.PERSON_REQUESTED and actor != ACTOR:
                handoff.withdraw(conversation)


@receiver(drafts_erased)
def erase_answers(receipts: QuerySet[Receipt], actor: str, **signal: Any) -> None:
    erase_attempts(
        Attempt.objects.filter(receipt__in=receipts).exclude(kind=Attempt.Kind.SYSTEM), actor=actor
    )


@receiver(source_erasing)
def erase_replies_to(source: Source, actor: str, **signal: Any) -> None:
    if source.role != Source.Role.CONVERSATION:
        return
    asked = Message.objects.filter(capture__source=source)
    same_post = Q(account__name=source.account, remote_id=source.native_id)
    replies = Attempt.objects.filter(Q(original__source=source) | Q(questions__in=asked) | same_post)
    conversations = list(Conversation.objects.filter(messages__in=asked).distinct())
    erase_attempts(replies, actor=actor)
    _forget_service_replies(Attempt.objects.filter(thread__source=source))
    if pattern := pattern_of(source.captures.values_list("text", flat=True)):
        staff_replies = Attempt.objects.filter(conversation__in=conversations, kind=Attempt.Kind.STAFF)
        quoting = [pk for pk, text in staff_replies.values_list("pk", "text") if pattern.search(text)]
        erase_attempts(Attempt.objects.filter(pk__in=quoting), actor=actor)
        for note in Note.objects.filter(conversation__in=conversations):
            Note.objects.filter(pk=note.pk).update(text=pattern.sub("[erased]", note.text))
        # An FAQ is approved to outlast the conversation, so it goes on request and not with time.
        for record in erase_from_faqs(pattern, source) if actor != ACTOR else ():
            erase_source(record, actor=actor)


@receiver(author_erasing)
def erase_their_conversations(sources: list[Source], actor: str, **signal: Any) -> None:
    """What staff wrote to a person, and about them, goes with what that person wrote."""
    asked = Message.objects.filter(kind=Message.Kind.USER, capture__source__in=sources)
    conversations = Conversation.objects.filter(pk__in=asked.values("conversation"))
    conversations.update(asker_name="", contact_email="")
    Note.objects.filter(conversation__in=conversations).delete()
    said_to_them = Attempt.objects.filter(conversation__in=conversations).exclude(kind=Attempt.Kind.SYSTEM)
    erase_attempts(said_to_them, actor=actor)
    # Nobody is left to wait for a person.
    Handoff.objects.filter(conversation__in=conversations, closed_at=None).update(
        closed_at=timezone.now(), ending=Handoff.Ending.WITHDRAWN, waiting_since=None
    )
    conversations.update(state=Conversation.State.AI)
    for source in Source.objects.filter(captures__message__conversation__in=conversations).distinct():
        erase_source(source, actor=actor)


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_conversations() -> None:
    """What we said to a person, and about them, is kept no longer than what they said."""
    if before := cutoff(settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS):
        named = Conversation.objects.filter(updated_at__lt=before).exclude(asker_name="", contact_email="")
        named.update(asker_name="", contact_email="")
        Note.objects.filter(created_at__lt=before).delete()
        said = Attempt.objects.filter(conversation__isnull=False, created_at__lt=before, erased_at=None)
        for pk in list(said.exclude(kind=Attempt.Kind.SYSTEM).values_list("pk", flat=True)):
            with transaction.atomic():
                erase_attempts(Attempt.objects.filter(pk=pk), actor=ACTOR)
        after_erasure()


def erase_attempts(attempts: QuerySet[Attempt], *, actor: str) -> None:
    for found in attempts.filter(erased_at=None).distinct():
        lock_conversation(found)
        attempt = Attempt.objects.select_for_update().get(pk=found.pk)
        if attempt.state in (State.PREPARING, State.RESERVED):
            move(attempt, State.HELD, actor=actor, reason=Reason.ERASED)
        row = Attempt.objects.filter(pk=attempt.pk)
        # With no text left to compare, an unknown attempt is not read back again. It keeps its target.
        row.update(text="", post={}, due_at=None, erased_at=timezone.now())
        _forget_service_replies(row)
        Transition.objects.create(
            attempt=attempt,
            from_state=attempt.state,
            to_state=attempt.state,
            actor=actor,
            reason=Reason.ERASED,
        )
        # Reading a thread may have captured our own post.
        for echo in Source.objects.filter(key=_key_of_post(attempt), erased_at=None):
            erase_source(echo, actor=actor)


def _key_of_post(attempt: Attempt) -> str:
    return message_key(attempt.account.channel, attempt.account.name, attempt.remote_id)


def _forget_service_replies(attempts: QuerySet[Attempt]) -> None:
    Transition.objects.filter(attempt__in=attempts).update(detail="", service_reply="")
    # The new version stops a worker that still holds the old text from saving it.
    Attempt.objects.filter(pk__in=attempts).update(detail="", version=F("version") + 1)
