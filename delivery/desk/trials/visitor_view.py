"""What a visitor would see. The chat itself acts on a decision, in a conversation that is rolled back."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from delivery.chat import offers, presses
from delivery.chat.answer_job import Answering
from delivery.chat.asker_messages import receive
from delivery.chat.turns import next_asked
from delivery.models import Conversation
from delivery.models.attempts import State
from delivery.web.api.access import start_conversation
from delivery.web.api.transcript_json import transcript_json
from provenance.errors import Refused
from receipts.decisions import Decision, DecisionKind
from receipts.models import Receipt


@dataclass(frozen=True)
class Pressed:
    offer: Receipt
    reply: str  # a suggestion's number, or "None of these"


@dataclass(frozen=True)
class VisitorView:
    outcome: str
    reaches_staff: bool
    messages: list[dict[str, Any]]  # as the chat API gives them


def visitor_view(question: str, decision: Decision, pressed: Pressed | None = None) -> VisitorView:
    with transaction.atomic():
        conversation, _token = start_conversation()
        receive(conversation, question, purpose=decision.receipt.purpose, ai_consent=True)
        if pressed:
            _give(conversation, Decision(pressed.offer, None))
            if not (picked := offers.picked(conversation, pressed.reply, "")):
                raise Refused(_("That suggestion is no longer open. Please ask your question again."))
            presses.press(conversation, picked, True)
        _give(conversation, decision)
        messages = transcript_json(conversation, after=0).as_json()["results"]
        reaches_staff = conversation.state != Conversation.State.AI or _is_held(conversation)
        view = VisitorView(_outcome(conversation, decision, messages), reaches_staff, messages)
        transaction.set_rollback(True)
    return view


def _give(conversation: Conversation, decision: Decision) -> None:
    conversation.refresh_from_db()
    if conversation.due_at and (asked := next_asked(conversation)):
        Answering(conversation, conversation.due_at, asked).give(decision)
    conversation.refresh_from_db()


def _is_held(conversation: Conversation) -> bool:
    return conversation.attempts.filter(state=State.HELD).exists()


def _outcome(conversation: Conversation, decision: Decision, messages: list[dict[str, Any]]) -> str:
    if _is_held(conversation):
        return _("The draft waits for a person")
    if conversation.state != Conversation.State.AI:
        return _("Handed to a person")
    if decision.kind == DecisionKind.ANSWER:
        return _("Answered in part") if decision.unanswered else _("Answered")
    if any(each["suggestions"] for each in messages):
        return _("Offered suggestions")
    return _("Asked a question back") if messages[-1]["kind"] == "ai" else _("Replied without a search")
