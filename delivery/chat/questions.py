"""No question is lost. Callers hold the conversation's lock.

Whatever an asker says is open until a reply to it is published, or someone drops it on purpose. Every change
to a conversation ends in `route`, which puts each open question with the AI or in the inbox. One that
got suggestions is with its asker, and opens again when they call a person.
"""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.chat import offers
from delivery.chat.outbox import REMARKS, awaiting_choices, rows_of, say, target_of
from delivery.models import Attempt, Conversation, Handoff, Message
from delivery.models.attempts import State
from delivery.models.conversations import UNSETTLED
from provenance.runtime.sql import Sql, exists
from provenance.runtime.sql_writes import save, update
from receipts.models import Receipt
from receipts.pipeline.intent import SMALL_TALK, Intent, known_intent

Status = Message.Status

FOR_THE_AI = Sql("(this.status = 'open' AND this.ai_consent IS TRUE AND this.answer_id IS NULL)")
_NOT_FOR_THE_AI = Sql("(this.status = 'stopped' OR this.status = 'open' AND this.ai_consent IS NOT TRUE)")
_CLOSABLE = (*UNSETTLED, Status.SUGGESTED)
PROMPT_SLOT = "notice:choices"
MOST_PROMPTS = 3  # in a row on an outside service, so that another program cannot keep us talking

# Sent with `conversation`. The answer job listens, since it calls `route` itself and cannot be imported here.
question_due = Signal()


def open_questions(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(status__in=UNSETTLED)


def unanswered(conversation: Conversation) -> QuerySet[Message]:
    """The open questions to which no reply is on its way."""
    return open_questions(conversation).filter(Q(answer=None) | Q(answer__state=State.HELD))


def perhaps_answered(conversation: Conversation) -> QuerySet[Message]:
    """The unanswered questions that a person has written after, without saying what that reply answers."""
    replies = conversation.messages.filter(kind=Message.Kind.STAFF, attempt__questions=None)
    return unanswered(conversation).filter(Exists(replies.filter(pk__gt=OuterRef("pk"))))


def asks_nothing(message: Message) -> bool:
    return known_intent(message.text) in (*SMALL_TALK, Intent.WANTS_PERSON)


def only_question(waiting: Sequence[Message]) -> list[Message]:
    """The one real question among these. Empty if there are several, since a reply could mean any."""
    asked = [each for each in waiting if not asks_nothing(each)] or list(waiting)
    return asked if len(asked) == 1 else []


def was_handed_back(message: Message) -> bool:
    """Whether staff handed back after it was written. If so, it stays in the inbox until it is answered."""
    handed_back = Handoff.objects.filter(ending=Handoff.Ending.HANDED_BACK, closed_at__gt=message.created_at)
    return handed_back.filter(conversation=message.conversation_id).exists()


def close(questions: QuerySet[Message], status: Status) -> int:
    return questions.filter(status__in=_CLOSABLE).update(status=status)


def close_as_answered(reply: Attempt) -> None:
    theirs = Sql("answer_id = %s AND status IN %s", reply.pk, _CLOSABLE)
    update(Message, theirs, status=Status.ANSWERED)


def stop_on(questions: QuerySet[Message]) -> None:
    """Marks them for a person, so that the AI does not try them again."""
    questions.filter(status__in=[Status.OPEN, Status.SUGGESTED]).update(status=Status.STOPPED)


def reopen(undelivered: Attempt) -> None:
    """Gives the questions of a reply that did not arrive to a person."""
    asked = undelivered.questions.filter(status__in=[Status.ANSWERED, Status.OPEN])
    asked.update(status=Status.STOPPED, answer=None)


def leave_at_suggestions(conversation: Conversation, offer: Attempt) -> None:
    """After suggestions went out, their question waits for a press, or for a person who was called since."""
    is_with_ai = conversation.state == Conversation.State.AI
    offer.questions.filter(status=Status.OPEN).update(
        status=Status.SUGGESTED if is_with_ai else Status.STOPPED
    )
    offer.questions.update(answer=None)
    if not is_with_ai:
        route(conversation)


def reopen_suggested(conversation: Conversation) -> Receipt | None:
    """At a handoff, reopens the last question if it only got suggestions, and any with a waiting press.

    Returns the receipt that holds the latest of those suggestions.
    """
    said = conversation.messages.filter(kind=Message.Kind.USER)
    waiting = said.filter(status=Status.OPEN, answer=None, offer__isnull=False)
    last = said.filter(offer=None).exclude(REMARKS).order_by("-id").values("receipt")[:1]
    theirs = Q(receipt__in=last) | Q(receipt__in=waiting.values("offer__receipt"))
    brought = list(said.filter(theirs, status=Status.SUGGESTED))
    stop_on(rows_of(brought))
    close(waiting, Status.NO_QUESTION)
    return brought[-1].receipt if brought else None


def close_small_talk(conversation: Conversation) -> None:
    waiting = unanswered(conversation).select_related("capture")
    close(rows_of(filter(asks_nothing, waiting)), Status.NO_QUESTION)


def start_the_wait(conversation: Conversation) -> None:
    """The asker now waits for a person in the open handoff, unless they already did."""
    conversation.handoffs.filter(closed_at=None, waiting_since=None).update(waiting_since=timezone.now())


def restart_the_wait(conversation: Conversation) -> None:
    """The wait now counts from the oldest unanswered question, and ends if there is none."""
    oldest = unanswered(conversation).values_list("created_at", flat=True).first()
    conversation.handoffs.filter(closed_at=None).update(waiting_since=oldest)


def _wait_anew_after_a_reply_in_the_channel(conversation: Conversation) -> None:
    """Such a reply ends no wait, so without this the asker's next message would raise no alert."""
    if last := conversation.messages.filter(kind=Message.Kind.STAFF, attempt=None).order_by("id").last():
        later = unanswered(conversation).filter(pk__gt=last.pk, created_at__gte=last.created_at)
        if since := later.values_list("created_at", flat=True).first():
            waits = conversation.handoffs.filter(closed_at=None, waiting_since__lt=since)
            waits.update(waiting_since=since)


def queued_prompts(conversation: Conversation) -> QuerySet[Attempt]:
    """Our requests for consent or a purpose that have not gone out yet."""
    return conversation.attempts.filter(slot__startswith=PROMPT_SLOT, state=State.RESERVED)


def route(conversation: Conversation) -> None:
    """Puts each open question where it belongs: with the AI, in the inbox, or at a request for consent."""
    if conversation.state != Conversation.State.AI:
        if unanswered(conversation).exists():
            start_the_wait(conversation)
            _wait_anew_after_a_reply_in_the_channel(conversation)
        return
    set_due(conversation, _has_message(conversation, FOR_THE_AI))
    save(conversation, "due_at")
    if _has_message(conversation, _NOT_FOR_THE_AI):
        beyond_the_ai = Q(status=Status.STOPPED) | Q(status=Status.OPEN, ai_consent=False)
        conversation.messages.filter(beyond_the_ai).update(status=Status.LEFT)
        if first := awaiting_choices(conversation).first():
            _ask_for_choices(conversation, first)


def _has_message(conversation: Conversation, condition: Sql) -> bool:
    return exists("delivery_message", "this.conversation_id = %s AND %s", conversation.pk, condition)


def set_due(conversation: Conversation, is_due: bool) -> None:
    """The caller saves it. A draft in progress then loses its claim, so a split question gets one answer."""
    conversation.due_at = timezone.now() if is_due else None
    if is_due:
        question_due.send(Conversation, conversation=conversation)


def _ask_for_choices(conversation: Conversation, first: Message) -> None:
    """Asks for consent and a purpose. It asks again if the asker types something else, or after a handoff."""
    with translation.override(conversation.language):
        asks = {}
        if not conversation.ai_consent or conversation.purpose:
            asks["consent"] = _(
                "May an AI read your question and answer it from our sources? Until you agree, none does."
            )
        if not conversation.purpose:
            asks["purpose"] = _("What is your question about?")
        handoffs = conversation.handoffs.count()
        slot = ":".join([PROMPT_SLOT, *asks, *([str(handoffs)] if handoffs else [])])
        if (waiting := awaiting_choices(conversation).count()) > 1:
            prompts = conversation.attempts.filter(target=target_of(first), slot__startswith=slot)
            if prompts.filter(state=State.RESERVED).exists():
                return
            slot += f":again{waiting if conversation.account.traits.local else min(waiting, MOST_PROMPTS)}"
        say(
            conversation,
            " ".join(asks.values()),
            target=target_of(first),
            slot=slot,
            extras={"notice": "choices", "choices": offers.missing_choices(conversation)},
        )
