"""Presses of our buttons. The signature covers the body, so they are believed."""

from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import AliasPath, Field

from delivery.channels.chat import PRESS, Event, NotAuthentic, Received, Webhook, is_recent
from delivery.channels.discord.api import Snowflake
from delivery.channels.service import Wire

PING = PONG = 1
ACKNOWLEDGED = 6  # the answer follows as an ordinary message, through the ledger
_CONSENTS = {"yes": True, "no": False}


class BadSignature(NotAuthentic):
    """Discord sends bad signatures on purpose, and expects a 401."""

    status = 401
    may_be_a_probe = True


class Interaction(Wire):
    type: int


class ButtonPress(Wire):
    id: Snowflake
    channel_id: Snowflake
    user: Snowflake = Field(validation_alias=AliasPath("member", "user", "id"))
    custom_id: str = Field(validation_alias=AliasPath("data", "custom_id"))
    question: Snowflake | None = Field(
        None, validation_alias=AliasPath("message", "message_reference", "message_id")
    )


def custom_id(data: Mapping[str, Any]) -> str:
    """A button's data. Discord allows 100 characters, which is too few for JSON."""
    consent = next((word for word, value in _CONSENTS.items() if value is data.get("ai_consent")), "")
    return "|".join([data.get("action", ""), consent, data.get("purpose", ""), data.get("pick", "")])


def authenticate(webhook: Webhook, *, public_key: str) -> None:
    timestamp = webhook.headers.get("X-Signature-Timestamp", "")
    try:
        given = bytes.fromhex(webhook.headers.get("X-Signature-Ed25519", ""))
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key)).verify(
            given, timestamp.encode() + webhook.body
        )
    except (InvalidSignature, ValueError):
        raise BadSignature("X-Signature-Ed25519 does not match the account's public_key.") from None
    if not is_recent(timestamp):
        raise BadSignature("The request's timestamp is more than five minutes from now.")


def parse(body: bytes) -> Received:
    if Interaction.model_validate_json(body).type == PING:
        return Received({"type": PONG})
    press = ButtonPress.model_validate_json(body)
    chosen = dict(zip(("action", "ai_consent", "purpose", "pick"), press.custom_id.split("|"), strict=False))
    claim = {
        "id": press.id,
        "channel": press.channel_id,
        "user": press.user,
        "question": press.question,
        "choices": {**chosen, "ai_consent": _CONSENTS.get(chosen.get("ai_consent", ""))},
    }
    return Received({"type": ACKNOWLEDGED}, (Event(f"{PRESS}{press.id}", claim),))
