"""The same asker's other conversations, for staff to read beside this one."""

from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Left, Lower

from delivery.models import Conversation, Message

MOST = 10


def with_opening(conversations: QuerySet[Conversation]) -> QuerySet[Any]:
    asked = Message.objects.filter(conversation=OuterRef("pk"), kind=Message.Kind.USER).order_by("id")
    return conversations.annotate(opening=Subquery(asked.values(start=Left("capture__text", 90))[:1]))


def earlier_conversations(conversation: Conversation) -> QuerySet[Any]:
    """Anyone can leave any email address, so `is_certain` is true only for a match by id."""
    by_id = by_address = Q(pk=None)
    if conversation.asker_id:
        by_id = Q(account=conversation.account_id, asker_id=conversation.asker_id)
    if conversation.contact_email:
        by_address = Q(address_left=Lower(Value(conversation.contact_email)))
    others = Conversation.objects.exclude(pk=conversation.pk).alias(address_left=Lower("contact_email"))
    theirs = others.filter(by_id | by_address).annotate(is_certain=by_id)
    return with_opening(theirs).order_by("-updated_at")[:MOST]
