"""Chatwoot's application API. A bot's token may post but not read, so reads use a user's token."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import takewhile
from typing import Any

from pydantic import AliasChoices, AliasPath, Field, field_validator

from delivery.channels.mail.quoting import without_history, without_signature
from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from delivery.channels.service import Page, Service, Wire, fields_of, parsed
from provenance.outbound import Reply
from provenance.text.courtesy import without_salutation

PAGE_SIZE = 20
INCOMING, OUTGOING = 0, 1
_MAX_LENGTHS = {
    "Channel::Instagram": 1000,
    "Channel::TwilioSms": 1600,  # WhatsApp through Twilio too
    "Channel::FacebookPage": 2000,
    "Channel::Line": 2000,
    "Channel::Telegram": 4096,
    "Channel::Whatsapp": 4096,
}


class Sender(Wire):
    id: str
    name: str | None = None
    type: str = "contact"


class AgentBot(Sender):
    outgoing_url: str | None = None
    # Chatwoot shows the token only to some users, as a string or inside an object.
    token: str | None = Field(
        None, validation_alias=AliasChoices(AliasPath("access_token", "token"), "access_token")
    )


class Mail(Wire):
    """What an email inbox adds. Chatwoot's `quoted` is the text without its quotations."""

    auto_reply: bool | None = None
    in_reply_to: Any = None
    plain: str | None = Field(None, validation_alias=AliasPath("text_content", "quoted"))
    from_html: str | None = Field(None, validation_alias=AliasPath("html_content", "quoted"))


class ChatwootMessage(Wire):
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
    mail: Mail | None = Field(None, validation_alias=AliasPath("content_attributes", "email"))

    @field_validator("mail", mode="before")
    @classmethod
    def _only_from_an_email_inbox(cls, value: Any) -> Any:
        """An API inbox's client may keep anything under that name."""
        return value if isinstance(value, dict) else None

    @property
    def is_deleted(self) -> bool:
        return bool((self.content_attributes or {}).get("deleted"))

    @property
    def is_from_an_app(self) -> bool:
        """A reply that staff wrote in WhatsApp's, Instagram's or TikTok's own app. It has no sender."""
        return bool((self.content_attributes or {}).get("external_echo"))

    @property
    def text(self) -> str:
        if self.mail is None or self.message_type != INCOMING:
            return self.content or ""
        trimmed = self.mail.plain or self.mail.from_html or self.content or ""
        # Chatwoot's own trimming misses some mail programs and languages.
        new = without_history(trimmed.replace("\r\n", "\n"), is_reply=bool(self.mail.in_reply_to))
        return without_salutation(without_signature(new, (self.sender and self.sender.name) or ""))


class MessagePage(Wire):
    items: list[ChatwootMessage] = Field(alias="payload")  # oldest first

    @property
    def following(self) -> dict[str, int] | None:
        return {"before": self.items[0].id} if len(self.items) >= PAGE_SIZE else None


class Conversation(Wire):
    status: str
    inbox_type: str | None = Field(None, validation_alias=AliasPath("meta", "channel"))
    kind: str | None = Field(None, validation_alias=AliasPath("additional_attributes", "type"))
    assignee_type: str | None = Field(None, validation_alias=AliasPath("meta", "assignee_type"))
    assignee_id: str | None = Field(None, validation_alias=AliasPath("meta", "assignee", "id"))

    @property
    def max_length(self) -> int | None:
        """Chatwoot stores a longer message, and fails to deliver it later."""
        is_instagram = self.kind == "instagram_direct_message"  # which a Facebook inbox also takes
        return _MAX_LENGTHS.get("Channel::Instagram" if is_instagram else self.inbox_type or "")


class ListedConversation(Conversation):
    id: int
    inbox_id: int
    last_activity_at: datetime


class ConversationList(Wire):
    """The latest activity comes first."""

    rows: list[ListedConversation] = Field(validation_alias=AliasPath("data", "payload"))


class ChatwootApi(Service):
    name = "Chatwoot"
    refusals = (401, 403, 404)
    cause_fields = ("error", "message")

    def __init__(self, config: ChannelConfig) -> None:
        super().__init__(config)
        self.prefix = f"/api/v1/accounts/{self.options['account_id']}"
        self.bot_path = f"/inboxes/{self.options['inbox_id']}/agent_bot"

    def credentials(self) -> dict[str, Any]:
        return {"headers": {"api_access_token": self.options["user_token"]}}

    def outcome(self, reply: Reply) -> Outcome:
        # Chatwoot turns every exception into a 422, even one raised after the message was stored.
        if reply.status == 422 and "too many messages" in reply.text.lower():
            return Outcome.NOT_NOW
        is_invalid = reply.status == 422 and "is too long" in reply.text
        return Outcome.REFUSED if is_invalid else super().outcome(reply)

    def as_bot(self, method: str, path: str, body: dict[str, Any] | None = None) -> Reply:
        return self.call(method, path, json=body, headers={"api_access_token": self.options["bot_token"]})

    def bot(self) -> AgentBot:
        if not (bot := fields_of(self.get(self.bot_path)).get("agent_bot")):
            raise ChannelError("Chatwoot: the inbox has no agent bot. Connect it under Bot Configuration.")
        return parsed(AgentBot, bot, "the inbox's bot")

    def bot_id_in(self, inbox: int) -> str | None:
        bot = fields_of(self.get(f"/inboxes/{inbox}/agent_bot")).get("agent_bot")
        return parsed(AgentBot, bot, "the inbox's bot").id if bot else None

    def conversation(self, number: int) -> Conversation:
        return self.get_parsed(Conversation, f"/conversations/{number}", "the conversation")

    def pending_since(self, since: datetime) -> Iterator[ListedConversation]:
        """From every inbox that the user's token can read, whichever bot it has."""

        def read(page: int = 1) -> Page[ListedConversation]:
            query = {"status": "pending", "page": page}
            listed = self.get_parsed(ConversationList, "/conversations", "the inbox", **query).rows
            recent = [each for each in listed if each.last_activity_at >= since.replace(microsecond=0)]
            return Page(recent, {"page": page + 1} if listed and len(recent) == len(listed) else None)

        return (each for page in self.pages(read) for each in page.items)

    def page(self, conversation: int, **window: Any) -> MessagePage:
        return self.get_parsed(MessagePage, f"/conversations/{conversation}/messages", "the thread", **window)

    def messages(self, conversation: int) -> Iterator[ChatwootMessage]:
        """Newest first."""
        return (item for page in self.pages(partial(self.page, conversation)) for item in page.items[::-1])

    def messages_since(self, conversation: int, since: datetime) -> Iterator[ChatwootMessage]:
        """Newest first."""
        start = since.replace(microsecond=0)  # its times are whole seconds
        return takewhile(lambda item: item.created_at >= start, self.messages(conversation))
