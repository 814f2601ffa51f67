"""The OpenAPI schema, with this install's purposes filled in."""

import threading
from copy import deepcopy
from functools import cache
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.settings import patched_settings

from receipts.models import Purpose

_generating = threading.Lock()


@cache
def _generated() -> dict[str, Any]:
    # A request's shape comes from pydantic as JSON Schema, which OpenAPI takes as it is only from 3.1.
    with _generating, patched_settings({"OAS_VERSION": "3.1.0"}), translation.override("en"):
        return SchemaGenerator().get_schema(public=True)


def api_schema() -> dict[str, Any]:
    schema = deepcopy(_generated())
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
