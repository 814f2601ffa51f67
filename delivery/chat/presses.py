"""An asker presses one of our suggestions, or "None of these".

A press is a message of its own, so that its quotation has a target in the ledger. It holds only the number.
"""

from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from delivery.chat import offers, questions
from delivery.chat.asker_messages import record
from delivery.chat.handoff import hand_off
from delivery.chat.outbox import rows_of, say, target_of
from delivery.chat.waiting import open_handoff
from delivery.ledger.reasons import Reason
from delivery.ledger.suggested import NONE
from delivery.models import Conversation, Message
from delivery.models.conversations import UNSETTLED
from receipts.blockers import Code
from receipts.models import Receipt

Status = Message.Status


@transaction.atomic
def press(
    conversation: Conversation, picked: offers.Picked, ai_consent: bool | None, **observed: Any
) -> Message:
    """Records a press, or returns the first of a double click. `ai_consent` is None if none came with it."""
    offer, reply = picked.attempt, picked.reply
    last = conversation.lock().messages.filter(kind=Message.Kind.USER).last()
    if last and (last.offer, last.picked) == (offer, reply) and last.status in (*UNSETTLED, Status.ANSWERED):
        return last
    if ai_consent is not None:
        conversation.ai_consent = ai_consent
    message = record(conversation, picked.label, ai_consent=conversation.ai_consent, **observed)
    message.offer, message.picked = offer, reply
    message.save(update_fields=["offer", "picked"])
    asked = conversation.messages.filter(receipt=offer.receipt, recalled_at=None, capture__erased_at=None)
    by_a_press = Q(status=Status.ANSWERED, answer__receipt__via=Receipt.Via.PRESS)
    if reply == NONE or ai_consent is False:
        _close(message)
        unresolved = by_a_press | Q(status__in=[Status.SUGGESTED, Status.WITHDRAWN])
        asked.filter(unresolved).update(status=Status.STOPPED, answer=None)
        reason = Reason.NONE_OF_THESE if reply == NONE else Code.CONSENT_DECLINED
        hand_off(conversation, reason, offered=offer.receipt)
    elif conversation.state != Conversation.State.AI or not message.ai_consent:
        turn_down(conversation, message)
    else:
        asked.filter(by_a_press).update(status=Status.SUGGESTED, answer=None)  # until this one is out
        questions.route(conversation)
    return message


def may_be_answered(press: Message) -> bool:
    """False once the question was erased or recalled, or its consent was withdrawn."""
    asked = press.offer.receipt if press.offer else None
    if asked is None or asked.erased_at or not asked.question:
        return False
    return not asked.questions.exclude(ai_consent=True, recalled_at=None).exists()


def turn_down(conversation: Conversation, press: Message) -> None:
    _close(press)
    handoff = open_handoff(conversation)
    with translation.override(conversation.language):
        if handoff is None:
            text = _("That suggestion is no longer open. Please ask your question again.")
            extras = offers.with_an_offer_of_a_person(conversation)
        else:
            text = _("This conversation needs a person, so the AI does not answer for now.")
            extras = {} if handoff.taken_at else offers.with_a_handoff(conversation)
    say(
        conversation,
        text,
        target=target_of(press),
        slot="notice:closed",
        extras=extras | {"notice": "closed"},
    )


def _close(press: Message) -> None:
    questions.close(rows_of([press]), Status.NO_QUESTION)
    press.status = Status.NO_QUESTION
