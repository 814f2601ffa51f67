from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from delivery.channels.base import ChatAdapter, Sighting
from delivery.channels.chat import (
    ATTACHMENT,
    CLOCK_SKEW,
    ChatMessage,
    Event,
    Holder,
    Received,
    Role,
    Scope,
    Thread,
    Webhook,
)
from delivery.channels.chatwoot import webhooks
from delivery.channels.chatwoot.api import INCOMING, OUTGOING, ChatwootApi, ChatwootItem, Sender
from delivery.channels.chatwoot.liquid import literal
from delivery.channels.plain_text import choices_to_type, with_receipt
from delivery.channels.protocol import ChannelError, Identity, Option, Outgoing, Post, Traits, credential
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends
from delivery.channels.service import ServiceError, fields_of, parsed
from provenance.outbound import Reply

_HOLDERS = {"pending": Holder.BOT, "open": Holder.TEAM, "snoozed": Holder.TEAM, "resolved": Holder.NOBODY}
_STATUSES = {Holder.BOT: "pending", Holder.TEAM: "open", Holder.NOBODY: "resolved"}


class ChatwootChannel(ChatAdapter):
    service: ChatwootApi
    service_class = ChatwootApi
    traits = Traits(
        title="Chatwoot",
        guide="channels/chatwoot.md",
        own_host=True,
        answer_length=1200,
        options=(
            Option(
                "account_id",
                _("Account id"),
                _("The number after /accounts/ in Chatwoot's address."),
                required=True,
                pattern="[0-9]+",
            ),
            Option(
                "inbox_id",
                _("Inbox id"),
                _("The number of any inbox that the bot is connected to."),
                required=True,
                pattern="[0-9]+",
            ),
            credential("bot_token", _("Bot token"), _("The agent bot's access token.")),
            credential(
                "user_token",
                _("User's token"),
                _("Of an agent in the bot's inboxes. It is used only to read."),
            ),
            credential(
                "webhook_secret",
                _("Webhook secret"),
                _("The bot's signing secret, or a long one that you add to its URL as ?secret=…"),
            ),
        ),
    )

    def identify(self) -> Identity:
        answer = fields_of(self.service.get(f"/inboxes/{self.options['inbox_id']}/agent_bot"))
        if not answer.get("agent_bot"):
            raise ChannelError("Chatwoot: the inbox has no agent bot. Connect it under Bot Configuration.")
        bot = parsed(Sender, answer["agent_bot"], "the inbox's bot")
        return Identity(bot.id, bot.name or "")

    def problems(self) -> list[str]:
        """A bot's token can read nothing, so it is tried on a conversation that cannot exist."""
        try:
            self.give_to(Holder.TEAM, {"conversation": 0})
        except ServiceError as error:
            if error.status != 404:
                return [f"bot_token: {error}"]
        return []

    def compose(self, message: Outgoing) -> Post:
        text = with_receipt(with_ascii_links(message)) + choices_to_type(message)
        return Post(message.key, message.address, literal(with_plain_line_ends(text)))

    def publish(self, post: Post) -> Reply:
        body = {"content": post.text, "message_type": "outgoing", "private": _is_note(post)}
        return self.service.post_as_bot(f"/conversations/{post.address['conversation']}/messages", body)

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        number = post.address["conversation"]
        link = f"{self.service.base_url}/app/accounts/{self.options['account_id']}/conversations/{number}"
        for item in self.service.back_to(number, since - CLOCK_SKEW):
            # Chatwoot keeps no key of ours, so an earlier message with this text must not pass for this one.
            is_new = item.created_at >= since.replace(microsecond=0)
            may_be_it = str(item.id) == remote_id if remote_id.isdecimal() else is_new
            if may_be_it and self._is_ours(item) and item.private == _is_note(post):
                is_same = self.same_text(post.text, item.content or "")
                if is_same and item.status == "failed":
                    raise ChannelError("Chatwoot stored the message, but its inbox could not deliver it.")
                yield Sighting(str(item.id), is_same, link)

    def authenticate(self, webhook: Webhook) -> None:
        webhooks.authenticate(webhook, secret=self.options["webhook_secret"])

    def parse(self, webhook: Webhook) -> Received:
        return Received({}, webhooks.events(webhook.body, account_id=self.options["account_id"]))

    def events_since(self, since: datetime) -> list[Event]:
        return [
            webhooks.message_created(number, int(message.id))
            for number in self.service.pending_since(since)
            for message in self.read({"conversation": number}, since=since)
            if message.role in (Role.PERSON, Role.STAFF)
        ]

    def confirm(self, event: Event) -> ChatMessage | None:
        number, wanted, now = event.claim["conversation"], event.claim.get("message"), datetime.now(UTC)
        if wanted is None:  # only its status has changed
            return ChatMessage(event.id, "", _thread(number), now, role=Role.AUTOMATON)
        items = self.service.page(number, after=wanted, before=wanted + 1).items
        message = next((self._heard(number, item) for item in items if item.id == wanted), None)
        if message and event.claim["is_update"]:  # it changes a question, and never starts one
            return replace(message, addressed=False, edited_at=now)
        return message

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        number = address["conversation"]
        return [self._heard(number, item) for item in self.service.back_to(number, since)][::-1]

    def holder(self, address: Mapping[str, Any]) -> Holder:
        status = str(fields_of(self.service.get(f"/conversations/{address['conversation']}")).get("status"))
        if status not in _HOLDERS:
            raise ChannelError("Chatwoot did not say what status the conversation has.")
        return _HOLDERS[status]

    def give_to(self, holder: Holder, address: Mapping[str, Any]) -> None:
        # Without a status, this call flips the state. On a bot's handoff, its `success` is null.
        path, status = f"/conversations/{address['conversation']}/toggle_status", _STATUSES[holder]
        match self.service.post_as_bot(path, {"status": status}).json():
            case {"payload": {"current_status": current}} if current == status:
                return
        raise ChannelError(f"Chatwoot did not mark the conversation as {status}.")

    def _is_ours(self, item: ChatwootItem) -> bool:
        return item.sender is not None and (item.sender.type, item.sender.id) == ("agent_bot", self.user_id)

    def _heard(self, number: int, item: ChatwootItem) -> ChatMessage:
        role = self._role(item)
        return ChatMessage(
            id=str(item.id),
            remote_id=str(item.id),
            thread=_thread(number),
            sent_at=item.created_at,
            # Contacts and agents are numbered apart.
            author_id=f"{item.sender.type}:{item.sender.id}" if item.sender else "",
            role=role,
            text=item.content or (ATTACHMENT if item.attachments else ""),
            addressed=role == Role.PERSON,
            recalled=item.is_deleted,
        )

    def _role(self, item: ChatwootItem) -> Role:
        if item.private or item.sender is None or item.message_type not in (INCOMING, OUTGOING):
            return Role.AUTOMATON  # a note, an automation's reply, a greeting or a line of activity
        if item.message_type == INCOMING:
            return Role.PERSON
        if self._is_ours(item):
            return Role.OUR_ACCOUNT
        return Role.STAFF if item.sender.type == "user" else Role.AUTOMATON


def _thread(number: int) -> Thread:
    return Thread(str(number), Scope.DIRECT, {"conversation": number})


def _is_note(post: Post) -> bool:
    return bool(post.address.get("private"))
