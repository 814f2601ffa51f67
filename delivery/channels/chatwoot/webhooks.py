"""The bot's webhook. Older versions sign nothing, so it only says where to look."""

from delivery.channels.chat import Event
from delivery.channels.service import Wire
from provenance.credentials import keyed_hash


class Numbered(Wire):
    id: int


class Announcement(Wire):
    event: str


class MessageNews(Numbered):
    account: Numbered
    conversation: Numbered
    private: bool = False


def events(body: bytes, *, account_id: str) -> tuple[Event, ...]:
    kind, digest = Announcement.model_validate_json(body).event, keyed_hash(body.hex())
    if kind == "conversation_resolved":
        return (Event(digest, {"conversation": Numbered.model_validate_json(body).id}),)
    if kind not in ("message_created", "message_updated"):
        return ()
    news, is_update = MessageNews.model_validate_json(body), kind == "message_updated"
    if news.private or str(news.account.id) != account_id:
        return ()
    event = message_created(news.conversation.id, news.id)
    return (Event(digest, {**event.claim, "is_update": True}) if is_update else event,)


def message_created(conversation: int, message: int) -> Event:
    return Event(f"message:{message}", {"conversation": conversation, "message": message, "is_update": False})
