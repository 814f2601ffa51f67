"""Reading a chat completion, in the spellings that servers use."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from provenance.text.characters import storable
from receipts.llm.endpoint import BadReply, ModelFailed

_Count = Annotated[int, Field(ge=0, le=100_000_000)] | None
_OPENING_FENCE = re.compile(r"\A\s*(?:```(?:json)?\s*)?", re.IGNORECASE)


class Usage(BaseModel):
    prompt_tokens: _Count = None
    completion_tokens: _Count = None
    total_tokens: _Count = None


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice]


def usage_in(body: Any) -> Usage:
    """Read apart from the rest: a useless reply is still paid for, and odd counts spoil no answer."""
    try:
        return Usage.model_validate(body.get("usage") if isinstance(body, dict) else None)
    except ValidationError:
        return Usage()


def content_in(body: Any, role: str) -> str:
    try:
        choices = _Completion.model_validate(body).choices
    except ValidationError:
        raise ModelFailed("The reply is no chat completion. The address usually ends in /v1.") from None
    if not choices:
        raise ModelFailed("The reply has no choices.")
    message, finish_reason = choices[0].message or _Message(), choices[0].finish_reason
    parts = message.content if isinstance(message.content, list) else [_Part(text=message.content)]
    if refusal := message.refusal or "".join(part.refusal or "" for part in parts):
        raise BadReply(f"The model refused: {storable(refusal[:500])}")
    if finish_reason == "content_filter":
        raise ModelFailed("The server's content filter stopped the reply.")
    if finish_reason == "length":
        raise BadReply(
            "The model ran out of tokens, which its reasoning spends too. "
            f"Raise COUNTERFOIL_{role}_MAX_TOKENS, "
            f"or lower reasoning_effort in COUNTERFOIL_{role}_EXTRA_BODY."
        )
    if finish_reason != "stop":
        raise ModelFailed(f"The model stopped early (finish_reason {finish_reason!r:.50}).")
    return "".join(part.text or "" for part in parts if part.type == "text")


def object_in(content: str) -> Any:
    """The object that opens the content, or follows its reasoning. Never one of two, or one out of prose."""
    for candidate in (content, content.partition("</think>")[2]):
        text = _OPENING_FENCE.sub("", candidate)
        try:
            found, end = json.JSONDecoder(strict=False, object_hook=_without_nulls).raw_decode(text)
        except (ValueError, RecursionError):
            continue
        if "{" not in text[end:] and "</think>" not in text[end:]:
            return found
    raise BadReply(f"The reply is not one JSON object: {content[:200]!r}")


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """Where a server enforces no schema, a model may write null for a field that it leaves empty."""
    return {name: value for name, value in fields.items() if value is not None}
