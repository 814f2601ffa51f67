"""Streamable HTTP. The protocol lets a server always answer with plain JSON, so one view is enough."""

from typing import Any, cast

from django.conf import settings
from rest_framework.exceptions import ParseError, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from provenance.text.characters import storable
from receipts.api.base import BearerAuthentication, Endpoint
from receipts.api.keys import find_key
from receipts.mcp.methods import PARSE_ERROR, RpcError, read_call, result_of
from receipts.models import ApiKey


class AnyKeyAuthentication(BearerAuthentication):
    def find(self, token: str) -> Any:
        return find_key(token)


class McpView(Endpoint):
    authentication_classes = [AnyKeyAuthentication]
    schema = None  # it describes itself, through tools/list

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        ours = (settings.COUNTERFOIL_PUBLIC_URL, f"{request.scheme}://{request.get_host()}")
        if "Origin" in request.headers and request.headers["Origin"] not in ours:
            raise PermissionDenied("A page on another site may not call this address.")
        super().initial(request, *args, **kwargs)

    def post(self, request: Request) -> Response:
        envelope: dict[str, Any] = {"jsonrpc": "2.0", "id": None}
        try:
            call = read_call(_body(request))
            if call.id is None:
                return Response(status=202)
            envelope["id"] = storable(call.id) if isinstance(call.id, str) else call.id
            return Response(
                {**envelope, "result": result_of(call, request.headers, cast(ApiKey, request.auth))}
            )
        except RpcError as error:
            return Response({**envelope, "error": error.body}, status=error.status)


def _body(request: Request) -> Any:
    try:
        return request.data
    except ParseError as error:
        raise RpcError(PARSE_ERROR, str(error.detail)) from None
