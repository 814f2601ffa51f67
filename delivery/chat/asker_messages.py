"""What an asker says, changes and takes back."""

import uuid
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from delivery.chat.answer_job import answer_conversation
from delivery.chat.handoff import hand_off
from delivery.chat.outbox import being_drafted, cancel, lock, target_of
from delivery.ledger.reasons import Reason
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import UNSENT
from provenance.captures import observe, observe_message
from provenance.text.characters import language_of
from receipts.blockers import Code
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline import decide
from receipts.policy.purposes import purpose_named
from receipts.requests import MAX_QUESTION, checked_text


def receive(
    conversation: Conversation,
    text: str,
    *,
    purpose: str,
    ai_consent: bool,
    native_id: str = "",
    **observed: Any,
) -> tuple[Message, bool]:
    """Stores a question and queues its answer. A `native_id` seen before returns that message and False.

    `native_id` must be unique within the account. `observed` are details of the capture, such as `method`.
    """
    checked_text(text, name="question", limit=MAX_QUESTION)
    purpose_named(purpose)
    with transaction.atomic():
        lock(conversation)
        if native_id and (earlier := conversation.messages.filter(native_id=native_id).first()):
            return earlier, False
        conversation.purpose, conversation.ai_consent = purpose, ai_consent
        conversation.save(update_fields=["purpose", "ai_consent"])
        message = record(conversation, text, ai_consent=ai_consent, native_id=native_id, **observed)
        take_up(conversation, message)
    return message, True


def record(
    conversation: Conversation,
    text: str,
    *,
    ai_consent: bool | None,
    native_id: str = "",
    sent_at: datetime | None = None,
    **observed: Any,
) -> Message:
    """Puts the asker's words in the transcript, and no more. The caller holds the conversation's lock."""
    native_id = native_id or uuid.uuid4().hex
    account, now = conversation.account, timezone.now()
    previous = conversation.messages.filter(kind=Message.Kind.USER).values_list("native_id", flat=True).last()
    message = Message.objects.create(
        conversation=conversation,
        kind=Message.Kind.USER,
        native_id=native_id,
        created_at=sent_at or now,
        purpose=conversation.purpose,
        ai_consent=ai_consent,
        capture=observe_message(
            channel=account.channel,
            account=account.name,
            native_id=native_id,
            parent_native_id=previous or "",
            text=text,
            author=conversation.asker_name,
            author_id=conversation.asker_id or str(conversation.pk),
            **observed,
        ),
    )
    # "OK" or "Pro" does not turn a Japanese conversation into an English one.
    if language_of(text) == "ja" or len(text.split()) > 2:
        conversation.language = language_of(text)
    conversation.updated_at = now
    conversation.save(update_fields=["language", "updated_at"])
    if conversation.state != Conversation.State.AI:
        conversation.handoffs.filter(closed_at=None, waiting_since=None).update(waiting_since=now)
    return message


def take_up(conversation: Conversation, message: Message) -> None:
    """Queues the answer or, without consent, calls a person. While a person has the conversation, neither."""
    if conversation.state != Conversation.State.AI:
        return
    if message.ai_consent:
        message.is_open = True
        message.save(update_fields=["is_open"])
        draft_again(conversation)
    else:
        _decline(conversation, message)


@transaction.atomic
def recall(message: Message) -> None:
    """A recalled or deleted message leaves the model's context, and no answer to it goes out."""
    conversation = lock(message.conversation)
    if Message.objects.filter(pk=message.pk, recalled_at=None).update(
        recalled_at=timezone.now(), is_open=False
    ):
        cancel(
            conversation.attempts.filter(
                target=target_of(message), kind=Attempt.Kind.SYSTEM, state__in=UNSENT
            ),
            Reason.QUESTION_WITHDRAWN,
        )
        _answer_afresh(conversation, message, Reason.QUESTION_WITHDRAWN)


@transaction.atomic
def revise(message: Message, text: str, **observed: Any) -> None:
    """An edit is a new capture. It changes an answer that has not gone out, and earns no second one."""
    conversation = lock(message.conversation)
    if message.capture is None or message.capture.text == text:
        return
    earlier = message.capture
    message.capture = observe(
        earlier.source, text, author=earlier.author, author_id=earlier.author_id, **observed
    )
    message.save(update_fields=["capture"])
    _answer_afresh(conversation, message, Reason.SUPERSEDED)


def draft_again(conversation: Conversation) -> None:
    """Supersedes a draft in progress, so that a question sent in fragments gets one answer."""
    if conversation.due_at:
        cancel(being_drafted(conversation), Reason.SUPERSEDED)
    conversation.due_at = timezone.now() if conversation.messages.filter(is_open=True).exists() else None
    conversation.save(update_fields=["due_at"])
    if conversation.due_at:
        answer_conversation.enqueue(conversation.pk)


def _answer_afresh(conversation: Conversation, changed: Message, reason: str) -> None:
    """Cancels the drafts that read `changed`. Questions that still stand get a new one."""
    if changed.capture is None:
        return
    read_it = Receipt.objects.filter(context__source=changed.capture.source_id)
    drafts = conversation.attempts.filter(
        Q(receipt__in=read_it) | Q(target=target_of(changed)), kind=Attempt.Kind.AI, state__in=UNSENT
    )
    if conversation.state == Conversation.State.AI:
        standing = conversation.messages.filter(recalled_at=None, ai_consent=True)
        standing.filter(receipt__in=drafts.values("receipt")).update(is_open=True)
    cancel(drafts, reason, actor="asker")
    draft_again(conversation)


def _decline(conversation: Conversation, message: Message) -> None:
    refused = Inquiry(
        "",
        message.purpose,
        ai_consent=False,
        audience=conversation.account.audience,
        via=Receipt.Via.CHAT,
        language=conversation.language,
    )
    message.receipt = decide(refused).receipt
    message.save(update_fields=["receipt"])
    hand_off(conversation, Code.CONSENT_DECLINED, receipt=message.receipt)
