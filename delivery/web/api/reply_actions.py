"""What a visitor can do with a reply: read its receipt, say whether it helped, have it translated."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from delivery.chat.small_talk import offer_a_person
from delivery.chat.transcript import may_quote_the_withheld, published
from delivery.models import Conversation, Message
from delivery.web.api import bodies
from delivery.web.api.access import PublicEndpoint, VisitorAuthentication, VisitorEndpoint
from delivery.web.api.conversations import MINUTE, count_write
from delivery.web.api.json_shapes import TranslationJson
from delivery.web.api.transcript_json import messages_json, translation_json
from provenance.errors import Refused
from provenance.runtime.limits import client_address, spend
from receipts.api.base import BAD_BODY, HttpConflict, KeyAuthentication, problems, validated
from receipts.api.views import receipt_for_operator
from receipts.exchange.json_shapes import ReceiptJson
from receipts.models import Receipt, Translation
from receipts.pipeline.intent import Intent
from receipts.records.translation import request_translation, stored_translation

TRANSLATIONS_PER_ADDRESS = 60  # a minute; each may cost a call to the model


class ReceiptView(PublicEndpoint):
    authentication_classes = [VisitorAuthentication, KeyAuthentication]

    @extend_schema(
        operation_id="read_receipt",
        summary="Read one receipt",
        responses={200: ReceiptJson, **problems(401, 404)},
    )
    def get(self, request: Request, receipt_id: UUID) -> Response:
        if not isinstance(request.auth, Conversation):
            return Response(receipt_for_operator(receipt_id))
        carrying = published(request.auth).filter(Q(receipt=receipt_id) | Q(attempt__receipt=receipt_id))
        for message in messages_json(list(carrying)):
            if message.receipt:
                return Response(message.receipt)
        raise NotFound(_("This conversation has no such receipt."))


class FeedbackView(VisitorEndpoint):
    @extend_schema(
        operation_id="give_feedback",
        summary="Say whether an answer helped",
        description="A no is followed by a notice that offers a person, unless one has been called.",
        request=bodies.FeedbackSerializer,
        responses={200: bodies.FeedbackSerializer, **problems(*BAD_BODY, 401, 404, 429)},
    )
    def put(self, request: Request, conversation_id: UUID, message_id: int) -> Response:
        message = self.own_reply(conversation_id, message_id)
        if message.kind == Message.Kind.SYSTEM:
            raise NotFound(_("This message is a notice, not an answer."))
        message.helpful = validated(bodies.FeedbackSerializer, request.data)["helpful"]
        count_write(request, message.conversation)
        with transaction.atomic():
            conversation = message.conversation.lock()
            message.save(update_fields=["helpful"])
            if not message.helpful and conversation.state == Conversation.State.AI:
                offer_a_person(conversation, f"reply:{message.pk}", Intent.NOT_HELPFUL)
        return Response({"helpful": message.helpful})


class TranslationView(VisitorEndpoint):
    @extend_schema(
        operation_id="translate",
        summary="Ask for a translation of a reply that has a receipt",
        request=bodies.TranslateSerializer,
        responses={
            200: TranslationJson,
            202: OpenApiResponse(TranslationJson, "Queued. Read it until it is not `pending`."),
            **problems(*BAD_BODY, 401, 403, 404, 409, 429),
        },
    )
    def post(self, request: Request, conversation_id: UUID, message_id: int) -> Response:
        message = self.own_reply(conversation_id, message_id)
        asked = validated(bodies.TranslateSerializer, request.data)
        declined = not asked["ai_consent"] or message.conversation.ai_consent is False
        if declined or may_quote_the_withheld(message):
            raise PermissionDenied(_("Translation uses AI, so it needs your consent."))
        spend(f"translate:{client_address(request)}", limit=TRANSLATIONS_PER_ADDRESS, per=MINUTE)
        [shown] = messages_json([message])
        try:
            row = request_translation(_receipt_of(message), shown.text, shown.limitations, asked["language"])
        except Refused as refusal:
            raise HttpConflict(str(refusal)) from None
        return Response(translation_json(row), status=202 if row.state == Translation.State.PENDING else 200)

    @extend_schema(
        operation_id="read_translation",
        summary="Read a translation that was asked for",
        parameters=[OpenApiParameter("language", str, required=True)],
        responses={200: TranslationJson, **problems(401, 404)},
    )
    def get(self, request: Request, conversation_id: UUID, message_id: int) -> Response:
        message = self.own_reply(conversation_id, message_id)
        [shown] = messages_json([message])
        row = stored_translation(_receipt_of(message), shown.text, request.query_params.get("language", ""))
        if row is None:
            raise NotFound(_("This translation has not been asked for."))
        return Response(translation_json(row))


def _receipt_of(reply: Message) -> Receipt:
    if reply.attempt and reply.attempt.receipt:
        return reply.attempt.receipt
    raise NotFound(_("Only a reply that has a receipt can be translated."))
