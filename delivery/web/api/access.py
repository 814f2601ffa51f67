"""Who a visitor is, and what is theirs. Every visitor route finds its rows through here."""

import secrets
from typing import Any
from uuid import UUID

from django.utils.crypto import constant_time_compare
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from delivery.chat.transcript import published
from delivery.ledger.states import Overtaken
from delivery.models import Account, Conversation, Message
from delivery.web.api.origins import allow_listed_origin
from provenance.runtime.sql import select
from provenance.text.characters import sha256
from receipts.api.base import BearerAuthentication, Endpoint, HttpConflict

MAX_ID = 2**63 - 1


def start_conversation(*, asker_id: str = "", asker_name: str = "") -> tuple[Conversation, str]:
    """Returns the token too, which is stored only as a hash."""
    conversation = Conversation(
        account=Account.web(), language=get_language() or "en", asker_id=asker_id, asker_name=asker_name
    )
    # The token names its row, so checking it is one lookup by primary key.
    token = f"{conversation.pk.hex}.{secrets.token_urlsafe(32)}"
    conversation.token_hash = sha256(token)
    conversation.save(force_insert=True)
    return conversation, token


def conversation_for(token: str) -> Conversation | None:
    try:
        [conversation] = select(Conversation).where("id = %s", UUID(token.partition(".")[0]))
    except ValueError:  # it is no id, or no row has it
        return None
    return conversation if constant_time_compare(conversation.token_hash, sha256(token)) else None


class VisitorAuthentication(BearerAuthentication):
    scheme_name = "visitorToken"
    description = "The token that starting a conversation gave."

    def find(self, token: str) -> Conversation | None:
        return conversation_for(token)


class PublicEndpoint(Endpoint):
    # The widget may call these from another site. (A docstring here would become each route's description.)

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        response = super().finalize_response(request, response, *args, **kwargs)
        allow_listed_origin(request.META.get("HTTP_ORIGIN", ""), response)
        return response


class VisitorEndpoint(PublicEndpoint):
    authentication_classes = [VisitorAuthentication]

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(HttpConflict(str(exc)) if isinstance(exc, Overtaken) else exc)

    def own_conversation(self, conversation_id: UUID) -> Conversation:
        conversation: Any = self.request.auth
        if conversation.pk != conversation_id:
            raise NotFound(_("This token belongs to another conversation."))
        return conversation

    def own_question(self, conversation_id: UUID, message_id: int) -> Message:
        questions = self.own_conversation(conversation_id).messages.filter(kind=Message.Kind.USER)
        if message := questions.filter(pk=min(message_id, MAX_ID)).first():
            return message
        raise NotFound(_("This conversation has no such question."))

    def own_reply(self, conversation_id: UUID, message_id: int) -> Message:
        replies = published(self.own_conversation(conversation_id)).exclude(kind=Message.Kind.USER)
        if message := replies.filter(pk=min(message_id, MAX_ID)).first():
            return message
        raise NotFound(_("This conversation has no such reply."))
