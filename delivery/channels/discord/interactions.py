"""Presses of our buttons. The signature covers the body, so they are believed."""

from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from delivery.channels.chat import PRESS, Event, NotAuthentic, Received, Webhook, is_recent
from delivery.channels.discord.api import DiscordUser, Snowflake
from delivery.channels.service import Wire

PING = PONG = 1
ACKNOWLEDGED = 6  # the answer follows as an ordinary message, through the ledger
_CONSENTS = {"yes": True, "no": False}


class BadSignature(NotAuthentic):
    status = 401
    may_be_a_probe = True


class Interaction(Wire):
    type: int


class Member(Wire):
    user: DiscordUser


class Button(Wire):
    custom_id: str


class RepliedTo(Wire):
    message_id: Snowflake | None = None


class Pressed(Wire):
    message_reference: RepliedTo = RepliedTo()


class ButtonPress(Wire):
    id: Snowflake
    channel_id: Snowflake
    member: Member
    data: Button
    message: Pressed = Pressed()


def custom_id(data: Mapping[str, Any]) -> str:
    """It holds 100 characters, which JSON would use up."""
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
    chosen = dict(
        zip(("action", "ai_consent", "purpose", "pick"), press.data.custom_id.split("|"), strict=False)
    )
    claim = {
        "id": press.id,
        "channel": press.channel_id,
        "user": press.member.user.id,
        "question": press.message.message_reference.message_id,
        "choices": {**chosen, "ai_consent": _CONSENTS.get(chosen.get("ai_consent", ""))},
    }
    return Received({"type": ACKNOWLEDGED}, (Event(f"{PRESS}{press.id}", claim),))
