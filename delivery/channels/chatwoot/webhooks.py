"""The bot's webhook. Older versions sign nothing, so it only says where to look."""

import hmac
from hashlib import sha256

from pydantic import BaseModel

from delivery.channels.chat import Event, NotAuthentic, Webhook, is_recent
from delivery.channels.service import Wire


class Named(Wire):
    id: int


class Kind(BaseModel):
    event: str


class MessageNews(Named):
    account: Named
    conversation: Named
    private: bool = False


def signature(secret: str, timestamp: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()


def authenticate(webhook: Webhook, *, secret: str) -> None:
    if hmac.compare_digest(webhook.query.get("secret", "").encode(), secret.encode()):
        return
    timestamp, given = (webhook.headers.get(f"X-Chatwoot-{name}", "") for name in ("Timestamp", "Signature"))
    if not hmac.compare_digest(given.encode(), signature(secret, timestamp, webhook.body).encode()):
        raise NotAuthentic("Neither X-Chatwoot-Signature nor ?secret= matches the account's webhook_secret.")
    if not is_recent(timestamp):
        raise NotAuthentic("The request's timestamp is more than five minutes from now.")


def events(body: bytes, *, account_id: str) -> tuple[Event, ...]:
    kind, digest = Kind.model_validate_json(body).event, sha256(body).hexdigest()
    if kind == "conversation_resolved":
        return (Event(digest, {"conversation": Named.model_validate_json(body).id}),)
    if kind not in ("message_created", "message_updated"):
        return ()
    news, is_update = MessageNews.model_validate_json(body), kind == "message_updated"
    if news.private or str(news.account.id) != account_id:
        return ()
    claim = {"conversation": news.conversation.id, "message": news.id, "is_update": is_update}
    return (Event(digest if is_update else f"message:{news.id}", claim),)
