"""Who waits for a person. The inbox, the alerts and the out-of-hours notice all ask here."""

from typing import Any

from django.db.models import FilteredRelation, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import translation

from delivery.chat.hours import away_notice, next_opening
from delivery.chat.outbox import say
from delivery.models import Conversation, Handoff, Message
from delivery.models.attempts import State


def open_handoff(conversation: Conversation) -> Handoff | None:
    return conversation.handoffs.filter(closed_at=None).first()


def with_waits() -> QuerySet[Any]:
    """Conversations, joined to their open `handoff`. `since` is empty where nobody waits."""
    oldest = _left_with_staff().filter(conversation=OuterRef("pk")).order_by("id").values("created_at")[:1]
    return Conversation.objects.annotate(
        handoff=FilteredRelation("handoffs", condition=Q(handoffs__closed_at=None)),
        since=Coalesce(Subquery(oldest), "handoff__waiting_since"),
    )


def waiting() -> QuerySet[Any]:
    """Conversations in which staff owe a reply: in a handoff, or to a question left with them."""
    handed_off = Handoff.objects.filter(closed_at=None, waiting_since__isnull=False).values("conversation")
    # Starting from the few who wait spares a pass over every conversation.
    return with_waits().filter(pk__in=handed_off.union(_left_with_staff().order_by().values("conversation")))


def waits(conversation: Conversation) -> bool:
    return with_waits().filter(pk=conversation.pk, since__isnull=False).exists()


def tell_if_staff_are_away(conversation: Conversation) -> None:
    """Tells a waiting asker once for each absence. The caller holds the lock."""
    opening = next_opening()
    if opening is None or conversation.goes_to_help_desk or not waits(conversation):
        return
    untaken = conversation.handoffs.filter(closed_at=None, taken_at=None).first()
    if untaken and next_opening(untaken.waiting_since) == opening:
        return  # the notice of that handoff said so
    with translation.override(conversation.language):
        text = away_notice()
    say(conversation, text, slot=f"notice:away:{opening:%Y%m%d%H%M}", extras={"notice": "away"})


def _left_with_staff() -> QuerySet[Message]:
    return Message.objects.filter(Q(answer=None) | Q(answer__state=State.HELD), status=Message.Status.LEFT)
