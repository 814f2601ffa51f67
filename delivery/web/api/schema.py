"""The OpenAPI schema, with this install's purposes filled in."""

import json
import re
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
_JSON_SUFFIX = re.compile(r'(?<=[a-z])Json(?=")')  # in a schema, `ReceiptJson` is just a `Receipt`

# Rules that are checked in code, from which no generator can read them.
_NO_NUL = r"^[^\x00]*$"
_FILLED = r"^[^\x00]*[^\s\x00\x1c-\x1f\x85][^\x00]*$"
_PATTERNS = {
    "Identity": {"id": _FILLED, "name": _NO_NUL, "signature": _FILLED},
    "ChatScope": {"product": _NO_NUL, "version": _NO_NUL},
    "Question": {"text": _FILLED},
    "Request": {"question": _FILLED},
    "Candidate": {"excerpt": _FILLED, "url": "^[Hh][Tt][Tt][Pp][Ss]?:"},
    "DraftShape": {"text": _FILLED},
}
_READS_NUMBERS_AS_TEXT = {
    "Request": ["id", "question"],
    "Candidate": ["id", "title", "excerpt"],
    "SuppliedClaim": ["key", "value"],
    "DraftShape": ["text", "used_evidence_ids", "limitations"],
}


@cache
def _generated() -> dict[str, Any]:
    # A request's shape comes from pydantic as JSON Schema, which OpenAPI takes as it is only from 3.1.
    with _generating, patched_settings({"OAS_VERSION": "3.1.0"}), translation.override("en"):
        schema = SchemaGenerator().get_schema(public=True)
    schema = json.loads(_JSON_SUFFIX.sub("", json.dumps(schema, default=str)))
    shapes = schema["components"]["schemas"]
    for shape, patterns in _PATTERNS.items():
        for field, pattern in patterns.items():
            shapes[shape]["properties"][field]["pattern"] = pattern
    for shape, fields in _READS_NUMBERS_AS_TEXT.items():
        for field in fields:
            described = shapes[shape]["properties"][field]
            text = described.get("items") or described.get("anyOf", [described])[0]
            text["type"] = ["string", "number"]
            text.setdefault("pattern", _NO_NUL)
    return schema


def api_schema() -> dict[str, Any]:
    schema = deepcopy(_generated())
    codes = list(Purpose.objects.filter(is_active=True).values_list("code", flat=True))
    for shape in ("Choices", "Question", "Request"):
        schema["components"]["schemas"][shape]["properties"]["purpose"] = {"type": "string", "enum": codes}
    return schema


@require_safe
def schema_view(request: HttpRequest) -> JsonResponse:
    return JsonResponse(api_schema())


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    detail = _("There is no such route or id. Routes end in a slash; /api/v1/schema/ lists them.")
    return JsonResponse({"detail": detail}, status=404)
