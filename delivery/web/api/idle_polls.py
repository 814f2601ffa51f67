"""Most requests are polls that find nothing new. They are answered ahead of sessions, routing and DRF."""

import re
from collections.abc import Callable
from contextlib import suppress

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from delivery.web.api.access import conversation_for
from delivery.web.api.origins import allow_listed_origin
from delivery.web.api.transcript_json import transcript_json

View = Callable[[HttpRequest], HttpResponse]

_POLL = re.compile(r"/api/v1/conversations/([0-9a-f-]{36})/messages/\?after=([0-9]{1,18})")


def answer_idle_polls(get_response: View) -> View:
    """Anything else, every refusal included, is left to the route itself."""

    def middleware(request: HttpRequest) -> HttpResponse:
        poll = _POLL.fullmatch(f"{request.path_info}?{request.META.get('QUERY_STRING', '')}")
        if poll and request.method == "GET":
            with suppress(Error):
                if response := _nothing_new(request, poll[1], int(poll[2])):
                    return response
        return get_response(request)

    return middleware


def _nothing_new(request: HttpRequest, conversation_id: str, after: int) -> HttpResponse | None:
    request.get_host()  # refuses a host that is not ours
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    conversation = conversation_for(token) if scheme == "Bearer" and token.isascii() else None
    request.visitor = conversation  # type: ignore[attr-defined]
    if (
        conversation is None
        or str(conversation.pk) != conversation_id
        or conversation.last_message_id > after
    ):
        return None
    nothing = transcript_json(conversation, after)
    response = JsonResponse(nothing.as_json(), headers={"Cache-Control": "no-store"})
    response["Content-Length"] = len(response.content)  # or the server closes the connection after it
    allow_listed_origin(request.META.get("HTTP_ORIGIN", ""), response)
    return response
