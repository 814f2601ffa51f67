"""One call to an OpenAI-compatible server, for one JSON object."""

import json
import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Self, TypeVar

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone
from pydantic import BaseModel, NonNegativeInt, ValidationError

from provenance import outbound
from provenance.text.characters import storable
from receipts.models import ModelUsage
from receipts.requests import describe

Shape = TypeVar("Shape", bound=BaseModel)

_FENCED = re.compile(r"```(?:json)?\s*(.*)```", re.DOTALL | re.IGNORECASE)


class ModelFailed(Exception):
    """The message may hold the server's own words, so it is for staff only."""


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: str = field(repr=False)

    @classmethod
    def configured(cls, role: str) -> Self | None:
        """The server of the COUNTERFOIL_<role>_URL, _MODEL and _KEY settings, if there is one."""
        url, model, key = (
            getattr(settings, f"COUNTERFOIL_{role}_{part}") for part in ("URL", "MODEL", "KEY")
        )
        return cls(url.rstrip("/"), model, key) if url else None

    def post(self, path: str, body: dict[str, Any]) -> Any:
        try:
            reply = outbound.call(
                "POST",
                f"{self.url}/{path}",
                timeout=settings.COUNTERFOIL_LLM_TIMEOUT,
                headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
                json={"model": self.model, **body},
            )
        except outbound.NoReply as error:
            raise ModelFailed(f"The server gave {error}.") from None
        if reply.status != 200:
            text = reply.text.replace(self.key, "[secret]") if self.key else reply.text
            raise ModelFailed(f"HTTP {reply.status}: {storable(text[:500])}")
        return reply.json()


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0


class _Completion(BaseModel):
    choices: list[_Choice]
    usage: _Usage | None = None


def complete(server: Server, *, job: str, instructions: str, data: Any, shape: type[Shape]) -> Shape:
    """Asks for a `shape`. `data` goes as escaped JSON, so no text in it can close its fence."""
    _require_budget()
    schema = _strict_schema(shape)
    # Some servers enforce a schema without showing it to the model.
    instructions += f"\nReply with one JSON object of this schema, and nothing else: {json.dumps(schema)}"
    fenced = json.dumps(data, ensure_ascii=False, indent=1).replace("</", "<\\/").replace("<|", "<\\u007c")
    usage = ModelUsage(job=job, model=server.model)
    try:
        body = server.post(
            "chat/completions",
            {
                "stream": False,
                settings.COUNTERFOIL_LLM_TOKEN_FIELD: settings.COUNTERFOIL_LLM_MAX_TOKENS,
                "messages": [
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": f"<data>\n{fenced}\n</data>"},
                ],
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": job, "strict": True, "schema": schema},
                },
            },
        )
        completion = _Completion.model_validate(body)
        # A server that reports no usage still counts against the budget.
        spent = completion.usage or _Usage(prompt_tokens=len(instructions + fenced) // 2)
        usage.prompt_tokens, usage.completion_tokens = spent.prompt_tokens, spent.completion_tokens
        result = shape.model_validate(_json_in(_content_of(completion)))
        usage.succeeded = True
        return result
    except ValidationError as error:
        raise ModelFailed(f"The reply has the wrong shape: {storable(describe(error))}") from None
    finally:
        usage.save()


def _require_budget() -> None:
    recent = ModelUsage.objects.filter(created_at__gte=timezone.now() - timedelta(days=1))
    spent = recent.aggregate(tokens=Sum(F("prompt_tokens") + F("completion_tokens"), default=0))["tokens"]
    if spent >= settings.COUNTERFOIL_LLM_DAILY_TOKENS:
        raise ModelFailed(
            f"{spent:,} tokens were used in 24 hours; COUNTERFOIL_LLM_DAILY_TOKENS allows no more."
        )


def _strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Only types, for a flat shape: servers differ in the other keywords that they accept."""
    properties = {
        name: {
            "type": spec["type"],
            **({"items": {"type": spec["items"]["type"]}} if "items" in spec else {}),
        }
        for name, spec in shape.model_json_schema()["properties"].items()
    }
    return {
        "type": "object",
        "additionalProperties": False,
        "required": [*properties],
        "properties": properties,
    }


def _content_of(completion: _Completion) -> str:
    if not completion.choices:
        raise ModelFailed("The reply has no choices.")
    choice = completion.choices[0]
    if choice.message.refusal:
        raise ModelFailed(f"The model refused: {storable(choice.message.refusal[:500])}")
    if choice.finish_reason != "stop":
        raise ModelFailed(f"The model stopped early (finish_reason {choice.finish_reason!r:.50}).")
    return choice.message.content or ""


def _json_in(content: str) -> Any:
    """The whole content, or all that follows a reasoning block. Never an object picked out of prose."""
    for candidate in (content.strip(), content.partition("</think>")[2].strip()):
        fenced = _FENCED.fullmatch(candidate)
        try:
            return json.loads(fenced[1] if fenced else candidate)
        except (ValueError, RecursionError):
            continue
    raise ModelFailed(f"The reply is not one JSON object: {content[:200]!r}")
