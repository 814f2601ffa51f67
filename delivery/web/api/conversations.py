"""Starting a conversation, asking, reading, and getting a person."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from delivery.chat import offers
from delivery.chat.asker_messages import keep_from_the_ai, receive
from delivery.chat.forwarding import leave_address
from delivery.chat.handoff import ask_for_person, give_to_the_ai, withdraw
from delivery.chat.presses import press
from delivery.models import Conversation
from delivery.web.api import bodies
from delivery.web.api.access import MAX_ID, PublicEndpoint, VisitorEndpoint, start_conversation
from delivery.web.api.chat_configuration import chat_configuration
from delivery.web.api.identity import require_genuine
from delivery.web.api.json_shapes import (
    ChatJson,
    MessageJson,
    StartedJson,
    StatusJson,
    SummaryJson,
    TranscriptJson,
)
from delivery.web.api.origins import ANY_SITE, allowed_as
from delivery.web.api.transcript_json import messages_json, status_json, summary_json, transcript_json
from provenance.errors import Refused
from provenance.runtime.limits import client_address, spend, spend_each
from provenance.scope import Scope
from provenance.text.characters import sha256
from provenance.text.yes_and_no import yes_or_no
from receipts.api.base import BAD_BODY, HttpConflict, problems, validated
from receipts.policy.purposes import purpose_named

MINUTE = timedelta(minutes=1)
# An office or a mobile network puts many visitors behind one address.
STARTS_PER_ADDRESS = 1_000
WRITES_PER_ADDRESS = 2_000
WRITES_PER_CONVERSATION = 120


def count_write(request: Request, conversation: Conversation) -> None:
    limits = {
        f"chat:{conversation.pk}": WRITES_PER_CONVERSATION,
        f"chat:{client_address(request)}": WRITES_PER_ADDRESS,
    }
    spend_each(limits, per=MINUTE)


class ChatView(PublicEndpoint):
    @extend_schema(
        operation_id="read_chat",
        summary="The chat's name, purposes and suggested questions",
        responses={200: ChatJson, **problems()},
    )
    def get(self, request: Request) -> Response:
        return Response(chat_configuration())


class ConversationsView(PublicEndpoint):
    @extend_schema(
        operation_id="start_conversation",
        summary="Start a conversation",
        request=bodies.StartSerializer,
        responses={201: StartedJson, **problems(*BAD_BODY, 403, 429)},
    )
    def post(self, request: Request) -> Response:
        identity = validated(bodies.StartSerializer, request.data).get("identity", {})
        spend(f"start:{client_address(request)}", limit=STARTS_PER_ADDRESS, per=MINUTE)
        if identity:
            require_genuine(**identity)
        conversation, token = start_conversation(
            asker_id=identity.get("id", ""), asker_name=identity.get("name", "")
        )
        return Response(StartedJson(id=conversation.pk, token=token), status=201)


class MessagesView(VisitorEndpoint):
    @extend_schema(
        operation_id="read_messages",
        summary="Read the messages, oldest first",
        parameters=[
            OpenApiParameter(
                "after", {"type": "integer", "minimum": 0}, description="Only those after this message id."
            )
        ],
        responses={200: TranscriptJson, **problems(400, 401, 404)},
    )
    def get(self, request: Request, conversation_id: UUID) -> Response:
        conversation = self.own_conversation(conversation_id)
        return Response(transcript_json(conversation, _message_id(request.query_params.get("after") or "0")))

    @extend_schema(
        operation_id="send_message",
        summary="Ask a question",
        description="The answer, or a notice, follows as a later message.",
        parameters=[
            OpenApiParameter(
                "Idempotency-Key",
                str,
                OpenApiParameter.HEADER,
                description="A repeat with this key stores nothing. With another body it is refused.",
            )
        ],
        request=bodies.QuestionSerializer,
        responses={
            200: OpenApiResponse(MessageJson, "A repeat: the message that was stored before."),
            201: MessageJson,
            **problems(*BAD_BODY, 401, 404, 409, 429),
        },
    )
    def post(self, request: Request, conversation_id: UUID) -> Response:
        conversation = self.own_conversation(conversation_id)
        question = validated(bodies.QuestionSerializer, request.data)
        scope = question.pop("scope", None)
        is_undecided = question.pop("ask_consent", False) and not question["ai_consent"]
        if is_undecided:
            question["ai_consent"] = None
        key = request.META.get("HTTP_IDEMPOTENCY_KEY")
        native_id = sha256(f"{conversation.pk} {key!a}")[:32] if key else ""
        if pressed := _pressed(request, conversation, question, native_id):
            return pressed
        with transaction.atomic():
            message, is_new = receive(
                conversation, native_id=native_id, scope=scope and Scope(**scope), **question
            )
            count_write(request, conversation)  # last, because a whole office shares its address's row
        # The choices for an undecided question may have been made since.
        compared = ["text"] if is_undecided or yes_or_no(question["text"]) is False else question
        if not is_new and any(getattr(message, name) != question[name] for name in compared):
            raise HttpConflict(_("This Idempotency-Key was used for a different message."))
        return Response(messages_json([message])[0], status=201 if is_new else 200)


class SummaryView(VisitorEndpoint):
    @extend_schema(
        operation_id="read_conversation",
        summary="Enough of a conversation to list it",
        responses={200: SummaryJson, **problems(401, 404)},
    )
    def get(self, request: Request, conversation_id: UUID) -> Response:
        return Response(summary_json(self.own_conversation(conversation_id)))


class ChoicesView(VisitorEndpoint):
    @extend_schema(
        operation_id="choose_for_message",
        summary="Give an open question to the AI, or refuse the consent that it waits for",
        description="During a handoff that no person has taken, consent also withdraws. "
        "What the AI stopped on stays with staff.",
        request=bodies.ChoicesSerializer,
        responses={200: StatusJson, **problems(*BAD_BODY, 401, 404, 409, 429)},
    )
    def post(self, request: Request, conversation_id: UUID, message_id: int) -> Response:
        question = self.own_question(conversation_id, message_id)
        choices = validated(bodies.ChoicesSerializer, request.data)
        purpose_named(choices["purpose"])
        count_write(request, question.conversation)
        if choices["ai_consent"]:
            give_to_the_ai(question, purpose=choices["purpose"])
        else:
            keep_from_the_ai(question)
        return Response(status_json(question.conversation))


class HandoffView(VisitorEndpoint):
    @extend_schema(
        operation_id="ask_for_person",
        summary="Ask for a person",
        request=None,
        responses={200: StatusJson, **problems(401, 404, 429)},
    )
    def post(self, request: Request, conversation_id: UUID) -> Response:
        conversation = self.own_conversation(conversation_id)
        count_write(request, conversation)
        ask_for_person(conversation)
        return Response(status_json(conversation))

    @extend_schema(
        operation_id="withdraw_handoff",
        summary="Withdraw and go on with the AI, until a person has taken the conversation",
        responses={200: StatusJson, **problems(401, 404, 409, 429)},
    )
    def delete(self, request: Request, conversation_id: UUID) -> Response:
        conversation = self.own_conversation(conversation_id)
        count_write(request, conversation)
        withdraw(conversation)
        return Response(status_json(conversation))


class ContactView(VisitorEndpoint):
    @extend_schema(
        operation_id="leave_email",
        summary="Leave an email address for staff's reply",
        description="Where `replies_by_email` is set, this sends what waits for a person to the help desk.",
        request=bodies.ContactSerializer,
        responses={200: StatusJson, **problems(*BAD_BODY, 401, 404, 429)},
    )
    def put(self, request: Request, conversation_id: UUID) -> Response:
        conversation = self.own_conversation(conversation_id)
        address = validated(bodies.ContactSerializer, request.data)["email"]
        count_write(request, conversation)
        leave_address(conversation, address)
        # The email leads back to the site that shows the widget, if staff have named that site.
        if (site := allowed_as(request.headers.get("Origin", ""))) not in ("", ANY_SITE):
            conversation.address["site"] = site
            conversation.save(update_fields=["address"])
        return Response(status_json(conversation))


def _pressed(
    request: Request, conversation: Conversation, body: dict[str, Any], native_id: str
) -> Response | None:
    """None unless the message presses a suggestion, by its `pick` or by its number."""
    pick = body.pop("pick", "")
    picked = offers.picked(conversation, body["text"], pick)
    if not (picked and picked.attempt.is_offer):
        if pick:
            raise NotFound(_("This conversation has no such suggestion."))
        return None
    purpose_named(body["purpose"])
    with transaction.atomic():
        before = conversation.lock().messages.filter(native_id=native_id).first() if native_id else None
        if before and (before.offer, before.picked) != (picked.attempt, picked.reply):
            raise HttpConflict(_("This Idempotency-Key was used for a different message."))
        message = before or press(conversation, picked, body["ai_consent"], native_id=native_id)
        count_write(request, conversation)
    return Response(messages_json([message])[0], status=200 if before else 201)


def _message_id(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise Refused(_("after: give the id of a message, a whole number."))
    return min(int(text[:100]), MAX_ID)
