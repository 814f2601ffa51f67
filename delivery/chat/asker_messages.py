"""What an asker says, changes and takes back."""

import uuid
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.chat import questions, small_talk
from delivery.chat.forwarding import forward, takes_as_the_address
from delivery.chat.handoff import give_to_the_ai, hand_off
from delivery.chat.language import language_after
from delivery.chat.outbox import awaiting_choices, cancel, target_of
from delivery.chat.waiting import tell_if_staff_are_away
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import BY_THE_AI, UNSENT
from provenance.captures import observe, observe_message
from provenance.runtime.sql import rows, select
from provenance.runtime.sql_writes import insert, save
from provenance.scope import Scope
from provenance.text.yes_and_no import yes_or_no
from receipts.blockers import Code
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline import decide
from receipts.pipeline.intent import SMALL_TALK, Intent, known_intent
from receipts.policy.purposes import purpose_named
from receipts.validation import MAX_QUESTION, checked_text

_WITH_NATIVE_ID = "conversation_id = %s AND native_id = %s"
_LAST_ASKED = """
    SELECT native_id FROM delivery_message WHERE conversation_id = %s AND kind = 'user'
    ORDER BY id DESC LIMIT 1"""


def receive(
    conversation: Conversation,
    text: str,
    *,
    purpose: str,
    ai_consent: bool | None,
    native_id: str = "",
    scope: Scope | None = None,
) -> tuple[Message, bool]:
    """Stores a question and queues its answer. A `native_id` seen before returns that message and False.

    `native_id` must be unique within the account. With `ai_consent` None, the asker is asked for it.
    """
    checked_text(text, name="question", limit=MAX_QUESTION)
    purpose_named(purpose)
    says_yes = yes_or_no(text)
    with transaction.atomic():
        conversation.lock()
        if native_id and (repeated := select(Message).where(_WITH_NATIVE_ID, conversation.pk, native_id)):
            return repeated[0], False
        conversation.purpose, conversation.ai_consent = purpose, ai_consent
        if scope is not None:
            conversation.product, conversation.version = scope.product, scope.version
        may_choose = says_yes is not None and ai_consent is not False
        if undecided := awaiting_choices(conversation).last() if may_choose else None:
            ai_consent = says_yes
        message = record(conversation, text, ai_consent=ai_consent, native_id=native_id)
        if undecided:
            _take_as_the_choice(message, undecided)
        else:
            route_new_message(conversation, message)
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
    """Puts the asker's words in the transcript. The caller holds the lock, and routes the question.

    `observed` are details of the capture, such as `method`.
    """
    native_id = native_id or uuid.uuid4().hex
    account, now = conversation.account, timezone.now()
    conversation.language, conversation.updated_at = language_after(text, conversation.language), now
    save(conversation, "purpose", "ai_consent", "product", "version", "language", "updated_at")
    earlier = rows(_LAST_ASKED, conversation.pk)
    message = Message(
        conversation=conversation,
        kind=Message.Kind.USER,
        status=Message.Status.OPEN,
        native_id=native_id,
        created_at=sent_at or now,
        purpose=conversation.purpose,
        ai_consent=ai_consent,
        capture=observe_message(
            channel=account.channel,
            account=account.name,
            native_id=native_id,
            is_new=True,
            parent_native_id=earlier[0][0] if earlier else "",
            text=text,
            author=conversation.asker_name,
            author_id=conversation.asker_id or str(conversation.pk),
            **observed,
        ),
    )
    return insert(message)


def route_new_message(conversation: Conversation, message: Message) -> None:
    """Gives a stored message to the AI or to staff. A refusal of consent calls a person."""
    if message.ai_consent is False and conversation.state == Conversation.State.AI:
        _decline(conversation, message)
    elif not respond_without_the_ai(conversation, message):
        questions.route(conversation)
    if conversation.state != Conversation.State.AI:
        tell_if_staff_are_away(conversation)
        forward(conversation)


def respond_without_the_ai(conversation: Conversation, message: Message) -> bool:
    """Handles an email address, a request for a person, and small talk before consent. True if it did.

    With consent, small talk is left to the job, which knows whether "yes" replies to a question of ours.
    """
    if takes_as_the_address(conversation, message):
        return True
    intent = known_intent(message.text)
    is_with_ai = conversation.state == Conversation.State.AI
    is_prompted = bool(intent) and awaiting_choices(conversation).exclude(pk=message.pk).exists()
    if is_with_ai and not is_prompted and small_talk.settles_our_offer(conversation, message):
        return True
    if not is_with_ai and small_talk.settles_thanks_to_staff(message):
        return True
    would_be_asked = is_with_ai and not (conversation.ai_consent and conversation.purpose)
    if intent is None or (intent == Intent.ACKNOWLEDGEMENT and is_prompted):  # the prompt comes again
        return False
    if intent == Intent.WANTS_PERSON or (intent in SMALL_TALK and would_be_asked):
        small_talk.respond(conversation, [message], intent)
        return True
    return False


@transaction.atomic
def keep_from_the_ai(question: Message) -> None:
    """Records that the asker refused consent, for every question that was waiting for it."""
    conversation = question.conversation.lock()
    waiting = conversation.messages.filter(status=Message.Status.OPEN, ai_consent=None)
    if not waiting.filter(pk=question.pk).exists():
        raise Overtaken(_("This message is no longer waiting for your choice."))
    waiting.update(ai_consent=False)
    conversation.ai_consent = question.ai_consent = False
    conversation.save(update_fields=["ai_consent"])
    route_new_message(conversation, question)


@transaction.atomic
def recall(message: Message) -> None:
    """A recalled or deleted message leaves the model's context, and no answer to it goes out."""
    conversation, row = message.conversation.lock(), Message.objects.filter(pk=message.pk)
    if row.filter(recalled_at=None).update(recalled_at=timezone.now()):
        questions.close(row, Message.Status.WITHDRAWN)
        notices = conversation.attempts.filter(kind=Attempt.Kind.SYSTEM, state__in=UNSENT)
        cancel(notices.filter(target=target_of(message)), Reason.QUESTION_WITHDRAWN)
        _answer_afresh(conversation, message, Reason.QUESTION_WITHDRAWN)


@transaction.atomic
def revise(message: Message, text: str, **observed: Any) -> None:
    """An edit is a new capture. It changes an answer that has not gone out, and never brings a second one."""
    conversation = message.conversation.lock()
    if message.capture is None or message.capture.text == text:
        return
    earlier = message.capture
    message.capture = observe(
        earlier.source, text, author=earlier.author, author_id=earlier.author_id, **observed
    )
    message.save(update_fields=["capture"])
    _answer_afresh(conversation, message, Reason.SUPERSEDED)


def _take_as_the_choice(reply: Message, undecided: Message) -> None:
    reply.status = Message.Status.NO_QUESTION
    reply.save(update_fields=["status"])
    if reply.ai_consent:
        give_to_the_ai(undecided, purpose=reply.purpose)
    else:
        keep_from_the_ai(undecided)


def _answer_afresh(conversation: Conversation, changed: Message, reason: str) -> None:
    """Cancels the drafts that read `changed`. Questions that still stand get a new one."""
    if changed.capture is None:
        return
    read_it = Receipt.objects.filter(context__source=changed.capture.source_id)
    drafts = conversation.attempts.filter(
        Q(receipt__in=read_it) | Q(target=target_of(changed)), BY_THE_AI, state__in=UNSENT
    )
    cancel(drafts, reason, actor="asker")
    questions.route(conversation)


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
