"""Purpose and consent on channels where a question can arrive without them."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from delivery.channels.chat import Choices
from delivery.chat import questions
from delivery.chat.asker_messages import record, respond_without_the_ai, route_new_message
from delivery.chat.handoff import hand_off
from delivery.chat.outbox import awaiting_choices, cancel, target_of, unsent_drafts
from delivery.chat.questions import PROMPT_SLOT
from delivery.ledger.reasons import Reason
from delivery.models import ConsentWithdrawal, Conversation, Message
from delivery.models.attempts import Offer
from receipts.blockers import Code
from receipts.models import Purpose
from receipts.validation import MAX_QUESTION

# A direct conversation never ends, but tomorrow's question may be about something else.
PURPOSE_LASTS = timedelta(hours=12)


@transaction.atomic
def ask(
    conversation: Conversation, text: str, choices: Choices, *, sent_at: datetime, **observed: Any
) -> None:
    """Takes a question. Until purpose and consent are known, nothing reads it; they are asked for once."""
    had_consent = conversation.lock().ai_consent
    consent = _remember(conversation, choices, sent_at)
    keep = partial(record, conversation, text, sent_at=sent_at, **observed)
    if consent is False:
        message = keep(ai_consent=False)
        if conversation.purpose or conversation.state != Conversation.State.AI:
            route_new_message(conversation, message)  # for the receipt, which needs a purpose
        _refuse(conversation, choices, sent_at)
    elif len(text) > MAX_QUESTION:
        keep(ai_consent=False)
        hand_off(conversation, Reason.TOO_LONG)
    elif conversation.state != Conversation.State.AI:
        route_new_message(conversation, keep(ai_consent=consent))
    else:
        if consent and not had_consent:
            # This consent came with a question of its own, so it does not cover what was said before.
            awaiting_choices(conversation).update(ai_consent=False)
        if respond_without_the_ai(conversation, keep(ai_consent=None)):
            questions.route(conversation)
        else:
            apply_choices(conversation)


@transaction.atomic
def choose(conversation: Conversation, choices: Choices, *, sent_at: datetime) -> None:
    """Takes choices that came on their own. They apply to the questions that were waiting for them."""
    if _remember(conversation.lock(), choices, sent_at) is False:
        if choices.ai_consent is False:
            _refuse(conversation, choices, sent_at)
    else:
        apply_choices(conversation)


def offered(conversation: Conversation) -> list[Offer]:
    """The choices that the asker was shown and has yet to answer."""
    first = awaiting_choices(conversation).first()
    prompt = (
        first and conversation.attempts.filter(target=target_of(first), slot__startswith=PROMPT_SLOT).last()
    )
    return prompt.extras.get("choices", []) if prompt else []


def _remember(conversation: Conversation, choices: Choices, sent_at: datetime) -> bool | None:
    """Returns the consent that covers something said at `sent_at`, or None if the asker must be asked."""
    purposes = Purpose.objects.filter(is_active=True)
    is_stale = timezone.now() - conversation.updated_at > PURPOSE_LASTS
    wanted = choices.purpose or ("" if is_stale else conversation.purpose)
    fixed = conversation.account.purpose
    known = set(purposes.values_list("code", flat=True))
    conversation.purpose = next(
        (code for code in (fixed and fixed.code, wanted) if code and code in known), ""
    )
    conversation.updated_at = timezone.now()
    is_late = ConsentWithdrawal.objects.filter(
        conversation__in=_of_asker(conversation), at__gt=sent_at
    ).exists()
    if choices.ai_consent is not None and not is_late:
        conversation.ai_consent = choices.ai_consent
    conversation.save(update_fields=["purpose", "ai_consent", "updated_at"])
    if is_late or choices.ai_consent is False:
        return False
    return conversation.ai_consent or None  # whoever is back with the AI after a refusal is asked again


def apply_choices(conversation: Conversation) -> None:
    """Gives the waiting questions to the AI once the choices are complete, and asks for them until then."""
    waiting = awaiting_choices(conversation)
    if not waiting.exists():
        return
    if conversation.purpose and conversation.ai_consent:
        cancel(questions.queued_prompts(conversation), Reason.SUPERSEDED)
        waiting.update(purpose=conversation.purpose, ai_consent=True)
    questions.route(conversation)


def _refuse(conversation: Conversation, choices: Choices, sent_at: datetime) -> None:
    """A refusal covers all that the asker has said to this account, in every thread."""
    if choices.ai_consent is False:
        ConsentWithdrawal.objects.create(conversation=conversation, at=sent_at)
        for other in _of_asker(conversation).select_related("account"):
            _withdraw_consent(other.lock())
    hand_off(conversation, Code.CONSENT_DECLINED)


def _withdraw_consent(conversation: Conversation) -> None:
    is_unanswered = conversation.messages.filter(status=Message.Status.OPEN).exists()
    conversation.messages.filter(kind=Message.Kind.USER).update(ai_consent=False)
    conversation.ai_consent = False
    conversation.save(update_fields=["ai_consent"])
    cancel(unsent_drafts(conversation), Code.CONSENT_DECLINED, actor="asker")
    if is_unanswered:
        hand_off(conversation, Code.CONSENT_DECLINED)


def _of_asker(conversation: Conversation) -> QuerySet[Conversation]:
    return Conversation.objects.filter(account=conversation.account, asker_id=conversation.asker_id)
