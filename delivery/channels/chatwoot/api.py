"""Chatwoot's application API. A bot's token may post but not read, so reads use a user's token."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import takewhile
from typing import Any

from pydantic import AliasPath, Field

from delivery.channels.protocol import ChannelConfig, Outcome
from delivery.channels.service import MAX_PAGES, Service, Wire, parsed
from provenance.outbound import Reply

PAGE_SIZE = 20
INCOMING, OUTGOING = 0, 1


class Sender(Wire):
    id: str
    name: str | None = None
    type: str = "contact"


class ChatwootItem(Wire):
    """One message, note or line of activity."""

    id: int
    message_type: int
    created_at: datetime
    content: str | None = None
    private: bool = False
    status: str | None = None
    sender: Sender | None = None
    content_attributes: dict[str, Any] | None = None
    attachments: list[Any] | None = None

    @property
    def is_deleted(self) -> bool:
        return bool((self.content_attributes or {}).get("deleted"))


class ChatwootPage(Wire):
    items: list[ChatwootItem] = Field(alias="payload")  # oldest first

    @property
    def following(self) -> dict[str, int] | None:
        return {"before": self.items[0].id} if len(self.items) >= PAGE_SIZE else None


class Ticket(Wire):
    id: int
    last_activity_at: datetime


class TicketPage(Wire):
    tickets: list[Ticket] = Field(validation_alias=AliasPath("data", "payload"))  # the latest activity first


class ChatwootApi(Service):
    name = "Chatwoot"
    refusals = (401, 404)
    cause_fields = ("error", "message")

    def __init__(self, config: ChannelConfig) -> None:
        super().__init__(config)
        self.prefix = f"/api/v1/accounts/{self.options['account_id']}"

    def credentials(self) -> dict[str, Any]:
        return {"headers": {"api_access_token": self.options["user_token"]}}

    def outcome(self, reply: Reply) -> Outcome:
        # Chatwoot turns every exception into a 422, even one raised after the message was stored.
        if reply.status == 422 and "too many messages" in reply.text.lower():
            return Outcome.NOT_NOW
        is_invalid = reply.status == 422 and "is too long" in reply.text
        return Outcome.REFUSED if is_invalid else super().outcome(reply)

    def post_as_bot(self, path: str, body: dict[str, Any]) -> Reply:
        return self.call("POST", path, json=body, headers={"api_access_token": self.options["bot_token"]})

    def pending_since(self, since: datetime) -> Iterator[int]:
        """Of the named inbox alone, because another may have another bot."""
        for number in range(1, MAX_PAGES + 1):
            reply = self.get(
                "/conversations", status="pending", inbox_id=self.options["inbox_id"], page=number
            )
            tickets = parsed(TicketPage, reply.json(), "the conversations").tickets
            recent = [each.id for each in tickets if each.last_activity_at >= since.replace(microsecond=0)]
            yield from recent
            if not recent or len(recent) < len(tickets):
                return

    def page(self, conversation: int, **window: int) -> ChatwootPage:
        reply = self.get(f"/conversations/{conversation}/messages", **window)
        return parsed(ChatwootPage, reply.json(), "the conversation")

    def back_to(self, conversation: int, since: datetime) -> Iterator[ChatwootItem]:
        """Newest first."""
        start = since.replace(microsecond=0)  # its times are whole seconds
        items = (item for page in self.pages(partial(self.page, conversation)) for item in page.items[::-1])
        return takewhile(lambda item: item.created_at >= start, items)
