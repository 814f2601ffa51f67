"""What every route has in common: JSON only, bearer tokens, stated limits and one shape of error."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiResponse
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from provenance.errors import Refused
from provenance.runtime.limits import LimitReached
from provenance.text.characters import storable
from receipts.api.keys import find_key
from receipts.exchange.json_shapes import Shape


class ProblemSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="The cause, in the language of `Accept-Language`.")


class HttpConflict(exceptions.APIException):
    status_code = 409


_PROBLEMS = {
    400: "The request is malformed.",
    401: "The token is missing, unknown or revoked.",
    403: "The signed identity is wrong or has expired, or consent is missing.",
    404: "There is no such thing, or it is someone else's.",
    409: "The request is well formed, and cannot be carried out as things stand.",
    413: f"The body is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.",
    415: "The body is not `application/json`.",
    429: "Too many requests. `Retry-After` gives the seconds to wait.",
    503: "The database is away for a moment. Try again.",
}
BAD_BODY = (400, 413, 415)


def problems(*statuses: int) -> dict[int, OpenApiResponse]:
    return {
        status: OpenApiResponse(ProblemSerializer, _PROBLEMS[status]) for status in (*sorted(statuses), 503)
    }


class NestingSafeParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return super().parse(stream, media_type, {"encoding": "utf-8"})
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None


class AlwaysJSON(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class BearerAuthentication(BaseAuthentication):
    """`request.auth` becomes whatever the token stands for."""

    scheme_name: str
    description: str

    def find(self, token: str) -> Any:
        raise NotImplementedError

    def authenticate(self, request: Request) -> tuple[None, Any] | None:
        scheme, _space, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        holder = self.find(storable(token.strip())) if scheme.lower() == "bearer" else None
        return (None, holder) if holder else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyAuthentication(BearerAuthentication):
    scheme_name = "apiKey"
    description = "A key from `counterfoil apikey add` or the admin."

    def find(self, token: str) -> Any:
        key = find_key(token)
        if key and key.audience:  # here a caller picks the audience, and reads held drafts
            raise exceptions.PermissionDenied(_("This key has an audience, so it opens only /mcp."))
        return key


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    match_subclasses = True

    def __init__(self, target: BearerAuthentication) -> None:
        super().__init__(target)
        self.name = target.scheme_name

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": self.target.description}


class Endpoint(APIView):
    # A route that lists authentication classes requires one of them to succeed.
    parser_classes = [NestingSafeParser]
    content_negotiation_class = AlwaysJSON
    permission_classes = []

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # The language that staff chose in the admin must not override the chat's.
        if request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None):
            translation.activate(translation.get_language_from_request(request))
        super().initial(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        # An unsupported method gets its 405, and a browser's preflight carries no token.
        is_operation = request.method != "OPTIONS" and request.method in self.allowed_methods
        if self.authentication_classes and is_operation and not request.auth:
            raise exceptions.NotAuthenticated(_("Send a valid token as “Authorization: Bearer TOKEN”."))

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        return Response(status=204)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, LimitReached):
            exc = exceptions.Throttled(exc.retry_after)
        elif isinstance(exc, Refused):
            exc = exceptions.ParseError(storable(str(exc)))
        elif isinstance(exc, exceptions.ValidationError):
            exc = exceptions.ParseError(storable(" ".join(_causes(exc.detail))))
        elif isinstance(exc, exceptions.APIException):
            exc.detail = exceptions.ErrorDetail(storable(str(exc.detail)))
        return super().handle_exception(exc)

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if isinstance(response.data, Shape):
            response.data = response.data.as_json()
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


def validated(shape: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise Refused(_("The body must be a JSON object."))
    # An empty body arrives as form data, in which DRF would read a missing flag as false.
    serializer = shape(data=dict(data.items()))
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def _causes(detail: Any, path: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _causes(inner, path if name == "non_field_errors" else f"{path}.{name}".lstrip("."))
    else:
        yield from (f"{path}: {cause}" if path else str(cause) for cause in detail)
