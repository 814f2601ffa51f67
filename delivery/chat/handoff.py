"""Handing a conversation to a person and back. In between, the AI is silent."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.chat import offers, questions
from delivery.chat.forwarding import forward
from delivery.chat.hours import away_notice
from delivery.chat.outbox import cancel, say, unsent_drafts
from delivery.chat.tickets import last_ticket
from delivery.chat.waiting import open_handoff
from delivery.ledger.reasons import FOR_STAFF, Reason, explain
from delivery.ledger.states import Overtaken
from delivery.models import Conversation, Handoff, Message
from delivery.models.attempts import Extras, State
from provenance.errors import Refused
from provenance.text.sentences import is_question, sentences
from receipts.models import Receipt
from receipts.pipeline.intent import TROUBLE, known_intent

Status = Message.Status

handoff_opened = Signal()  # with `handoff`, inside the transaction


@transaction.atomic
def hand_off(
    conversation: Conversation, reason: str, *, receipt: Receipt | None = None, offered: Receipt | None = None
) -> Handoff:
    """Stops the AI and tells the asker why, once. A held draft stays for staff to approve.

    The asker has seen the suggestions on `offered`, so only staff are shown them again.
    """
    if handoff := open_handoff(conversation.lock()):
        questions.start_the_wait(conversation)
        forward(conversation)
        return handoff
    handoff = _silence(conversation, reason, receipt or offered, waiting_since=timezone.now())
    with translation.override(conversation.language):
        blockers = receipt.blocker_list if receipt else []
        reasons = [blocker.summary for blocker in blockers] or [explain(reason)]
        _notify(conversation, "handoff", " ".join([*reasons, *_next_step(conversation)]), receipt=receipt)
    forward(conversation)
    handoff_opened.send(Handoff, handoff=handoff)
    return handoff


def ask_for_person(conversation: Conversation) -> Handoff:
    return hand_off(conversation, Reason.PERSON_REQUESTED)


@transaction.atomic
def withdraw(conversation: Conversation) -> None:
    """The asker drops what the AI stopped on or may not read, and the AI gets the other open questions."""
    if handoff := _untaken_handoff(conversation):
        dropped = Q(status=Status.STOPPED) | Q(status=Status.OPEN, ai_consent=False)
        questions.close(conversation.messages.filter(dropped), Status.WITHDRAWN)
        drafts = unsent_drafts(conversation).exclude(questions__status=Status.LEFT)
        cancel(drafts, Reason.QUESTION_WITHDRAWN, actor="asker")
        _end(conversation, handoff, Handoff.Ending.WITHDRAWN)


@transaction.atomic
def give_to_the_ai(question: Message, *, purpose: str) -> None:
    """Records consent for an open question. That ends a handoff, whose other questions stay with staff."""
    conversation = question.conversation
    handoff = _untaken_handoff(conversation)
    for_staff = unsent_drafts(conversation).filter(reason__in=FOR_STAFF, questions__status=Status.OPEN)
    cancel(for_staff.distinct(), Reason.SUPERSEDED, actor="asker")
    untried = conversation.messages.filter(status=Status.OPEN, answer=None)
    if not untried.filter(pk=question.pk).update(purpose=purpose, ai_consent=True):
        raise Overtaken(_("The AI cannot take this message any more."))
    conversation.purpose, conversation.ai_consent = purpose, True
    conversation.save(update_fields=["purpose", "ai_consent"])
    if handoff:
        for_a_person = untried.exclude(pk=question.pk)
        for_a_person.filter(ai_consent=None).update(ai_consent=False)
        questions.stop_on(for_a_person)
        _end(conversation, handoff, Handoff.Ending.WITHDRAWN)
    else:
        untried.filter(ai_consent=None).update(purpose=purpose, ai_consent=True)
        questions.route(conversation)


@transaction.atomic
def take(conversation: Conversation, *, by: User | None, exclusively: bool = False) -> Handoff:
    """A person has the conversation. `by` is None when staff answered in the channel itself."""
    handoff = open_handoff(conversation.lock()) or _silence(conversation, Reason.STAFF_REPLIED)
    if exclusively and handoff.owner and handoff.owner != by:
        raise Overtaken(_("%(name)s has already taken this conversation.") % {"name": handoff.owner})
    handoff.owner = by or handoff.owner
    handoff.taken_at = handoff.taken_at or timezone.now()
    handoff.save(update_fields=["owner", "taken_at"])
    conversation.state = Conversation.State.STAFF
    conversation.save(update_fields=["state"])
    questions.route(conversation)
    handoff.refresh_from_db(fields=["waiting_since"])
    return handoff


def require_no_colleague(conversation: Conversation, user: User, other_than: str = "") -> None:
    """A colleague's conversation changes hands only by "Take over", on a page that named them."""
    current = open_handoff(conversation.lock())
    if current and current.owner not in (None, user) and str(current.owner_id) != other_than:
        told = _("%(name)s has this conversation. Choose “Take over” if you mean to step in.")
        raise Overtaken(told % {"name": current.owner})


def assignable() -> QuerySet[User]:
    """The staff who may reply."""
    may_reply = User.objects.with_perm(
        "delivery.change_conversation", backend="django.contrib.auth.backends.ModelBackend"
    )
    return may_reply.filter(is_staff=True).order_by("username")


@transaction.atomic
def assign(conversation: Conversation, *, to: User, by: User, owner_seen: str = "") -> Handoff:
    """A colleague's conversation is passed on only from a page that showed their id as `owner_seen`."""
    if not assignable().filter(pk=to.pk).exists():
        raise Refused(_("%(name)s cannot reply to conversations.") % {"name": to})
    current = open_handoff(conversation.lock())
    is_free = not current or current.owner in (None, by) or str(current.owner_id) == owner_seen
    return take(conversation, by=to, exclusively=not is_free)


def mark_replied(conversation: Conversation, *, settles: bool) -> None:
    """Records a person's reply. The wait goes on if that settles nothing, or a question is still open."""
    now, handoff = timezone.now(), conversation.handoffs.filter(closed_at=None)
    handoff.filter(first_reply_at=None).update(first_reply_at=now)
    conversation.updated_at = now
    conversation.save(update_fields=["updated_at"])
    if settles:
        questions.restart_the_wait(conversation)


@transaction.atomic
def hand_back(conversation: Conversation, *, by: User | None) -> None:
    """The AI gets the open questions that it may read and nobody has tried. The rest stay in the inbox."""
    handoff = open_handoff(conversation.lock())
    if handoff is None:
        raise Overtaken(_("The AI already has this conversation."))
    cancel(unsent_drafts(conversation), Reason.SUPERSEDED, actor=by.get_username() if by else "help desk")
    _end(conversation, handoff, Handoff.Ending.HANDED_BACK)


def _untaken_handoff(conversation: Conversation) -> Handoff | None:
    handoff = open_handoff(conversation.lock())
    if handoff and handoff.taken_at:
        raise Overtaken(_("A person has already taken this conversation."))
    return handoff


def _silence(
    conversation: Conversation, reason: str, receipt: Receipt | None = None, **details: object
) -> Handoff:
    conversation.state, conversation.due_at = Conversation.State.WAITING, None
    conversation.save(update_fields=["state", "due_at"])
    handoff = Handoff.objects.create(conversation=conversation, reason=reason, receipt=receipt, **details)
    cancel(unsent_drafts(conversation).exclude(state=State.HELD), Reason.HANDED_OFF)
    if (offered := questions.reopen_suggested(conversation)) and not receipt:
        handoff.receipt = offered
        handoff.save(update_fields=["receipt"])
    return handoff


def _end(conversation: Conversation, handoff: Handoff, ending: Handoff.Ending) -> None:
    handoff.closed_at, handoff.ending, handoff.waiting_since = timezone.now(), ending, None
    handoff.save(update_fields=["closed_at", "ending", "waiting_since"])
    conversation.state = Conversation.State.AI
    conversation.save(update_fields=["state"])
    _sort_out_what_was_said_to_a_person(conversation, ending)
    conversation.messages.filter(status=Status.OPEN, ai_consent=True, purpose="").update(ai_consent=None)
    with translation.override(conversation.language):
        _notify(conversation, ending.value, _what_happens_next(conversation, ending))
    questions.route(conversation)
    forward(conversation)


def _sort_out_what_was_said_to_a_person(conversation: Conversation, ending: Handoff.Ending) -> None:
    """Small talk is closed. What is not plainly a question may be a complaint, or a detail for staff."""
    questions.close_small_talk(conversation)
    waiting = questions.unanswered(conversation)
    asking = [each.pk for each in waiting.select_related("capture") if _only_asks(each.text)]
    if ending == Handoff.Ending.HANDED_BACK:
        questions.stop_on(waiting.exclude(pk__in=asking, ai_consent=True))
        questions.stop_on(questions.perhaps_answered(conversation))
    elif waiting.filter(pk__in=asking, status=Status.OPEN).exists():  # or they would be searched as one
        questions.stop_on(waiting.exclude(pk__in=asking))


def _only_asks(text: str) -> bool:
    asks = all(is_question(sentence, as_typed=True) for sentence in sentences(text))
    return asks and known_intent(text) not in TROUBLE


def _what_happens_next(conversation: Conversation, ending: Handoff.Ending) -> str:
    waiting = list(questions.unanswered(conversation))
    for_the_ai = [each for each in waiting if each.status == Status.OPEN and each.ai_consent is not False]
    if for_the_ai:
        sentences = [_("You are back with the AI.")]
    elif not conversation.ai_consent:
        sentences = [_("You can ask again. You will be asked whether an AI may answer.")]
    else:
        sentences = [_("The AI will answer your next question.")]
    if len(for_the_ai) < len(waiting) and conversation.goes_to_help_desk:
        sentences.append(_("Your earlier question is left for a person."))
    elif len(for_the_ai) < len(waiting):
        sentences += [_("Your earlier question stays with our team, who will reply here."), away_notice()]
    elif ending == Handoff.Ending.WITHDRAWN and not (for_the_ai or last_ticket(conversation)):
        sentences.insert(0, _why_it_is_dropped(conversation))
    return " ".join(sentences).rstrip()


def _why_it_is_dropped(conversation: Conversation) -> str:
    """Someone else's erasure can take a question that named them, and its asker still wants an answer."""
    dropped = conversation.messages.filter(status__in=[Status.WITHDRAWN, Status.ERASED]).order_by("pk")
    if dropped.values_list("status", flat=True).last() == Status.ERASED:
        return _("Your question had to be erased. If you still need an answer, please ask again.")
    return _("The question is withdrawn.")


def _notify(conversation: Conversation, event: str, text: str, *, receipt: Receipt | None = None) -> None:
    slot = f"notice:{event}:{conversation.handoffs.count()}"
    choices: Extras = offers.with_a_handoff(conversation) if event == "handoff" else {}
    say(conversation, text, slot=slot, receipt=receipt, extras={"notice": event, **choices})


def _next_step(conversation: Conversation) -> list[str]:
    """Says who will reply. With a help desk, `forward` sends a notice about that instead."""
    return [] if conversation.goes_to_help_desk else [away_notice() or _("A person will reply here.")]
