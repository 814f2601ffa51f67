"""What an asker says, and takes back."""

import uuid

from django.db import transaction
from django.utils import timezone

from delivery.chat.answering import answer_conversation
from delivery.chat.handoff import hand_off
from delivery.chat.speaking import cancel, lock, unsent_drafts
from delivery.ledger.reasons import Reason
from delivery.models import Conversation, Message
from delivery.models.attempts import State
from provenance.captures import observe_message
from provenance.text.characters import language_of
from receipts.blockers import Code
from receipts.issuing import Setting, open_receipt
from receipts.models import Receipt
from receipts.purposes import purpose_named
from receipts.requests import MAX_QUESTION, Request, checked_text


@transaction.atomic
def receive(
    conversation: Conversation,
    text: str,
    *,
    purpose: str,
    ai_consent: bool,
    native_id: str = "",
    **observed: str,
) -> tuple[Message, bool]:
    """Stores a question and queues its answer. A `native_id` seen before returns that message and False.

    `native_id` must be unique within the account. `observed` are details of the capture, such as `method`.
    """
    checked_text(text, name="question", limit=MAX_QUESTION)
    purpose_named(purpose)
    lock(conversation)
    if native_id and (earlier := conversation.messages.filter(native_id=native_id).first()):
        return earlier, False
    native_id = native_id or uuid.uuid4().hex
    account, now = conversation.account, timezone.now()
    previous = conversation.messages.filter(kind=Message.Kind.USER).values_list("native_id", flat=True).last()
    message = Message.objects.create(
        conversation=conversation,
        kind=Message.Kind.USER,
        native_id=native_id,
        purpose=purpose,
        ai_consent=ai_consent,
        is_open=conversation.state == Conversation.State.AI,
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
    conversation.purpose, conversation.ai_consent, conversation.updated_at = purpose, ai_consent, now
    conversation.save(update_fields=["language", "purpose", "ai_consent", "updated_at"])

    if not message.is_open:
        conversation.handoffs.filter(closed_at=None, waiting_since=None).update(waiting_since=now)
    elif ai_consent:
        _draft_again(conversation)
    else:
        _decline(conversation, message)
    return message, True


@transaction.atomic
def recall(message: Message) -> None:
    """A recalled or deleted message leaves the model's context, and no answer to it goes out."""
    conversation = lock(message.conversation)
    Message.objects.filter(pk=message.pk).update(recalled_at=timezone.now(), is_open=False)
    drafts = unsent_drafts(conversation)
    informed = (
        drafts.filter(receipt__context__source__current=message.capture_id) if message.capture_id else None
    )
    if informed is not None:
        cancel(informed, Reason.QUESTION_WITHDRAWN, actor="asker")
    _draft_again(conversation)


def _draft_again(conversation: Conversation) -> None:
    """Supersedes a draft in progress, so that a question sent in fragments gets one answer."""
    cancel(unsent_drafts(conversation).filter(state=State.PREPARING), Reason.SUPERSEDED)
    conversation.due_at = timezone.now() if conversation.messages.filter(is_open=True).exists() else None
    conversation.save(update_fields=["due_at"])
    if conversation.due_at:
        answer_conversation.enqueue(conversation.pk)


def _decline(conversation: Conversation, message: Message) -> None:
    request = Request(
        question=message.text,
        purpose=message.purpose,
        ai_consent=False,
        audience=conversation.account.audience,
    )
    message.receipt = open_receipt(request, Setting(via=Receipt.Via.CHAT, language=conversation.language))
    message.is_open = False
    message.save(update_fields=["receipt", "is_open"])
    hand_off(conversation, Code.CONSENT_DECLINED, receipt=message.receipt)
