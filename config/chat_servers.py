"""Readers for the settings of an OpenAI-compatible server."""

import json
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from config import environment as env

OUR_FIELDS = ("model", "messages", "stream")


def base_url(name: str) -> str:
    url = env.url(name)
    if "?" in url or "#" in url:
        raise ImproperlyConfigured(
            f"{name} must be an address with no query. For Azure, use "
            "https://RESOURCE.openai.azure.com/openai/v1 and give the deployment's name as the model."
        )
    return url


def token_field(name: str, default: str) -> str:
    return env.choice(name, default, ["max_tokens", "max_completion_tokens"])


def extra_body(name: str) -> dict[str, Any]:
    def parse(value: str) -> dict[str, Any]:
        fields = json.loads(value)
        if not isinstance(fields, dict) or fields.keys() & OUR_FIELDS:
            raise ValueError
        return fields

    expected = f'a JSON object such as {{"reasoning_effort": "low"}}, without {", ".join(OUR_FIELDS)}'
    return env.read(name, {}, parse, expected)
