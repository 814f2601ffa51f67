from datetime import timedelta
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from provenance.runtime.limits import spend
from receipts.api.base import BAD_BODY, Endpoint, KeyAuthentication, problems
from receipts.exchange import decision_for
from receipts.exchange.json_shapes import DecisionJson
from receipts.exchange.presenting import receipt_json
from receipts.exchange.requests import RequestJson
from receipts.models import DraftRecord, Receipt

DECISIONS_PER_KEY = 3_000  # a minute


class DecideView(Endpoint):
    authentication_classes = [KeyAuthentication]

    @extend_schema(
        operation_id="decide",
        summary="Decide on one question",
        description="Searches, drafts and checks, or checks the `candidates` and `draft` that you supply. "
        "Nothing is sent to anyone.",
        request=RequestJson,
        responses={201: DecisionJson, **problems(*BAD_BODY, 401, 429)},
    )
    def post(self, request: Request) -> Response:
        spend(f"decide:{request.auth.pk}", limit=DECISIONS_PER_KEY, per=timedelta(minutes=1))
        return Response(decision_for(request.data), status=201)


def receipt_for_operator(receipt_id: UUID) -> dict[str, Any]:
    receipt = get_object_or_404(Receipt, pk=receipt_id)
    return receipt_json(receipt, draft=DraftRecord.objects.filter(receipt=receipt).first(), for_operator=True)
