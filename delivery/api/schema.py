"""The OpenAPI schema, with this install's purposes filled in."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

from receipts.models import Purpose


def api_schema() -> dict[str, Any]:
    with translation.override("en"):
        schema = SchemaGenerator().get_schema(public=True)
    codes = list(Purpose.objects.filter(is_active=True).values_list("code", flat=True))
    for shape in ("Question", "Request"):
        schema["components"]["schemas"][shape]["properties"]["purpose"] = {"type": "string", "enum": codes}
    return schema


@require_safe
def schema_view(request: HttpRequest) -> JsonResponse:
    return JsonResponse(api_schema())


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    detail = _("There is no such route or id. Routes end in a slash; /api/v1/schema/ lists them.")
    return JsonResponse({"detail": detail}, status=404)
