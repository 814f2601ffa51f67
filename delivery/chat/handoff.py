"""Handing a conversation to a person and back. In between, the AI is silent."""

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal
from django.utils import formats, timezone, translation
from django.utils.translation import gettext as _

from delivery.chat import offers
from delivery.chat.hours import next_opening
from delivery.chat.outbox import awaiting_choices, cancel, expects_the_ai, lock, say, unsent_drafts
from delivery.ledger.reasons import Reason, explain
from delivery.ledger.states import Overtaken
from delivery.models import Conversation, Handoff
from delivery.models.attempts import State
from receipts.models import Receipt

handoff_opened = Signal()  # with `handoff`, inside the transaction


def open_handoff(conversation: Conversation) -> Handoff | None:
    return conversation.handoffs.filter(closed_at=None).first()


@transaction.atomic
def hand_off(conversation: Conversation, reason: str, *, receipt: Receipt | None = None) -> Handoff:
    """Stops the AI and tells the asker why, once. A held draft stays for staff to approve."""
    if handoff := open_handoff(lock(conversation)):
        return handoff
    handoff = _silence(conversation, reason, receipt=receipt, waiting_since=timezone.now())
    with translation.override(conversation.language):
        blockers = receipt.blocker_list if receipt else []
        reasons = [blocker.summary for blocker in blockers] or [explain(reason)]
        _notify(conversation, "handoff", " ".join([*reasons, _next_step()]), receipt=receipt)
    handoff_opened.send(Handoff, handoff=handoff)
    return handoff


def ask_for_person(conversation: Conversation) -> Handoff:
    return hand_off(conversation, Reason.PERSON_REQUESTED)


@transaction.atomic
def withdraw(conversation: Conversation) -> None:
    """The asker takes the question back and goes on with the AI, unless a person has taken it."""
    handoff = open_handoff(lock(conversation))
    if handoff is None:
        return
    if handoff.taken_at:
        raise Overtaken(_("A person has already taken this conversation."))
    _close(conversation, handoff, Handoff.Ending.WITHDRAWN, Reason.QUESTION_WITHDRAWN, actor="asker")
    with translation.override(conversation.language):
        _notify(conversation, "withdrawn", _("The question is withdrawn. You can ask the AI again."))


@transaction.atomic
def take(conversation: Conversation, *, by: User | None, exclusively: bool = False) -> Handoff:
    """A person has the conversation. `by` is None when staff answered in the channel itself."""
    handoff = open_handoff(lock(conversation)) or _silence(
        conversation,
        Reason.STAFF_REPLIED,
        waiting_since=timezone.now() if expects_the_ai(conversation) else None,
    )
    if exclusively and handoff.owner and handoff.owner != by:
        raise Overtaken(_("%(name)s has already taken this conversation.") % {"name": handoff.owner})
    handoff.owner = by or handoff.owner
    handoff.taken_at = handoff.taken_at or timezone.now()
    handoff.save(update_fields=["owner", "taken_at"])
    conversation.state = Conversation.State.STAFF
    conversation.save(update_fields=["state"])
    return handoff


def mark_replied(conversation: Conversation, *, by: User | None) -> None:
    handoff = take(conversation, by=by)
    handoff.first_reply_at = handoff.first_reply_at or timezone.now()
    handoff.waiting_since = None
    handoff.save(update_fields=["first_reply_at", "waiting_since"])


@transaction.atomic
def hand_back(conversation: Conversation, *, by: User) -> None:
    handoff = open_handoff(lock(conversation))
    if handoff is None:
        raise Overtaken(_("The AI already has this conversation."))
    _close(conversation, handoff, Handoff.Ending.HANDED_BACK, Reason.SUPERSEDED, actor=by.get_username())
    with translation.override(conversation.language):
        _notify(conversation, "handed_back", _("The AI will answer your next question."))


def _silence(conversation: Conversation, reason: str, **details: object) -> Handoff:
    conversation.state, conversation.due_at = Conversation.State.WAITING, None
    conversation.save(update_fields=["state", "due_at"])
    conversation.messages.filter(is_open=True).update(is_open=False)
    awaiting_choices(conversation).update(ai_consent=False)
    cancel(unsent_drafts(conversation).exclude(state=State.HELD), Reason.HANDED_OFF)
    return Handoff.objects.create(conversation=conversation, reason=reason, **details)


def _close(conversation: Conversation, handoff: Handoff, ending: str, reason: str, *, actor: str) -> None:
    cancel(unsent_drafts(conversation), reason, actor=actor)
    handoff.closed_at, handoff.ending, handoff.waiting_since = timezone.now(), ending, None
    handoff.save(update_fields=["closed_at", "ending", "waiting_since"])
    conversation.state = Conversation.State.AI
    conversation.save(update_fields=["state"])


def _notify(conversation: Conversation, event: str, text: str, *, receipt: Receipt | None = None) -> None:
    slot = f"notice:{event}:{conversation.handoffs.count()}"
    choices = offers.with_a_handoff(conversation) if event == "handoff" else {}
    say(conversation, text, slot=slot, receipt=receipt, extras={"notice": event, **choices})


def _next_step() -> str:
    if opening := next_opening():
        when = f"{formats.date_format(opening, 'DATETIME_FORMAT')} ({opening.tzname()})"
        return _("Our staff are away now. A person will reply here from %(when)s.") % {"when": when}
    return _("A person will reply here.")
