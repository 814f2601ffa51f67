import hmac
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import takewhile
from typing import Any

from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from delivery.channels.base import ChatAdapter, Sighting, require_signature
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
from delivery.channels.chatwoot import checks, webhooks
from delivery.channels.chatwoot.api import INCOMING, OUTGOING, ChatwootApi, ChatwootMessage
from delivery.channels.chatwoot.liquid import escape_liquid
from delivery.channels.plain_text import choices_to_type, with_receipt
from delivery.channels.protocol import (
    ChannelError,
    DoesNotFit,
    Identity,
    Option,
    Outgoing,
    Post,
    Traits,
    credential,
)
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends
from provenance.outbound import Reply

ANSWER_LENGTH = 1200
RECEIPT_LENGTH = 400  # the room that is left for the label and the sources
_HOLDERS = {"pending": Holder.BOT, "open": Holder.TEAM, "snoozed": Holder.TEAM, "resolved": Holder.NOBODY}
_STATUSES = {Holder.BOT: "pending", Holder.TEAM: "open", Holder.NOBODY: "resolved"}


class ChatwootChannel(ChatAdapter):
    service: ChatwootApi
    service_class = ChatwootApi
    traits = Traits(
        title="Chatwoot",
        guide="channels/chatwoot.md",
        own_host=True,
        answer_length=ANSWER_LENGTH,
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
        bot = self.service.bot()
        return Identity(bot.id, bot.name or "")

    def problems(self) -> list[str]:
        return checks.token_problems(self.service)

    def doubts(self) -> list[str]:
        return checks.webhook_doubts(self.service)

    def compose(self, message: Outgoing) -> Post:
        text = with_receipt(with_ascii_links(message)) + choices_to_type(message)
        post = Post(message.key, message.address, escape_liquid(with_plain_line_ends(text)))
        if (limit := message.address.get("max_length")) and len(post.text) > limit and not _is_note(post):
            too_long = _("The message is over the %(limit)d characters that this inbox delivers.")
            raise DoesNotFit(too_long % {"limit": limit})
        return post

    def publish(self, post: Post) -> Reply:
        body = {"content": post.text, "message_type": "outgoing", "private": _is_note(post)}
        return self.service.as_bot("POST", f"/conversations/{post.address['conversation']}/messages", body)

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        number = post.address["conversation"]
        link = f"{self.service.base_url}/app/accounts/{self.options['account_id']}/conversations/{number}"
        has_id = remote_id.isdecimal()
        # Chatwoot keeps no key of ours, so an earlier message with this text must not pass for this one.
        items: Iterator[ChatwootMessage]
        if post.after:  # ids only rise, whatever its clock says
            items = takewhile(lambda item: item.id > int(post.after), self.service.messages(number))
        else:
            items = self.service.messages_since(number, since - CLOCK_SKEW if has_id else since)
        for item in reversed(list(items)):  # a later message with this text is a later attempt's
            may_be_it = not has_id or str(item.id) == remote_id
            if may_be_it and self._is_ours(item) and item.private == _is_note(post):
                is_same = self.same_text(post.text, item.content or "")
                yield Sighting(str(item.id), is_same, link, undelivered=item.status == "failed")

    def authenticate(self, webhook: Webhook) -> None:
        secret, timestamp = self.options["webhook_secret"], webhook.headers.get("X-Chatwoot-Timestamp", "")
        if constant_time_compare(webhook.query.get("secret", ""), secret):  # older versions sign nothing
            return
        digest = hmac.new(secret.encode(), f"{timestamp}.".encode() + webhook.body, "sha256").hexdigest()
        is_valid = constant_time_compare(webhook.headers.get("X-Chatwoot-Signature", ""), f"sha256={digest}")
        require_signature(is_valid, "X-Chatwoot-Signature or ?secret=", timestamp, option="webhook_secret")

    def parse(self, webhook: Webhook) -> Received:
        return Received({}, webhooks.events(webhook.body, account_id=self.options["account_id"]))

    def events_since(self, since: datetime) -> list[Event]:
        bot_id_in = cache(self.service.bot_id_in)
        return [
            webhooks.message_created(each.id, int(message.id))
            for each in self.service.pending_since(since)
            if (each.assignee_type, each.assignee_id) == ("AgentBot", self.user_id)
            or bot_id_in(each.inbox_id) == self.user_id
            for message in self.read({"conversation": each.id}, since=since)
            if message.role in (Role.PERSON, Role.STAFF)
        ]

    def confirm(self, event: Event) -> ChatMessage | None:
        number, wanted, now = event.claim["conversation"], event.claim.get("message"), datetime.now(UTC)
        if wanted is None:  # only its status has changed
            return ChatMessage(event.id, "", _thread(number), now, role=Role.AUTOMATON)
        items = self.service.page(number, after=wanted, before=wanted + 1).items
        message = next((self._to_message(_thread(number), item) for item in items if item.id == wanted), None)
        if message and event.claim["is_update"]:  # it changes a question, and never starts one
            return replace(message, addressed=False, edited_at=now)
        if message and message.addressed:
            return replace(message, thread=_thread(number, self.service.conversation(number).max_length))
        return message

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        number = address["conversation"]
        thread = _thread(number, address.get("max_length"))
        return [self._to_message(thread, item) for item in self.service.messages_since(number, since)][::-1]

    def holder(self, address: Mapping[str, Any]) -> Holder:
        details = self.service.conversation(address["conversation"])
        if details.status not in _HOLDERS:
            raise ChannelError("Chatwoot did not say what status the conversation has.")
        if details.status == "pending" and details.assignee_type not in (None, "User"):
            is_ours = (details.assignee_type, details.assignee_id) == ("AgentBot", self.user_id)
            return Holder.BOT if is_ours else Holder.TEAM  # another bot has it
        return _HOLDERS[details.status]

    def give_to(self, holder: Holder, address: Mapping[str, Any]) -> None:
        # Without a status, this call flips the state. On a bot's handoff, its `success` is null.
        path, status = f"/conversations/{address['conversation']}/toggle_status", _STATUSES[holder]
        match self.service.as_bot("POST", path, {"status": status}).json():
            case {"payload": {"current_status": current}} if current == status:
                return
        raise ChannelError(f"Chatwoot did not mark the conversation as {status}.")

    def _is_ours(self, item: ChatwootMessage) -> bool:
        return item.sender is not None and (item.sender.type, item.sender.id) == ("agent_bot", self.user_id)

    def _to_message(self, thread: Thread, item: ChatwootMessage) -> ChatMessage:
        role = self._role(item)
        return ChatMessage(
            id=str(item.id),
            remote_id=str(item.id),
            thread=thread,
            sent_at=item.created_at,
            # Contacts and agents are numbered apart.
            author_id=f"{item.sender.type}:{item.sender.id}" if item.sender else "",
            role=role,
            text=item.text or (ATTACHMENT if item.attachments or role == Role.STAFF else ""),
            addressed=role == Role.PERSON,
            recalled=item.is_deleted,
            is_mail=item.mail is not None,
            undelivered=role == Role.OUR_ACCOUNT and item.status == "failed",
        )

    def _role(self, item: ChatwootMessage) -> Role:
        if item.private or item.message_type not in (INCOMING, OUTGOING):
            return Role.AUTOMATON  # a note, a greeting or a line of activity
        if item.message_type == OUTGOING and item.is_from_an_app:
            return Role.STAFF
        if item.sender is None or (item.mail and item.mail.auto_reply):
            return Role.AUTOMATON  # an automation's reply, or an out-of-office mail
        if item.message_type == INCOMING:
            return Role.PERSON
        if self._is_ours(item):
            return Role.OUR_ACCOUNT
        return Role.STAFF if item.sender.type == "user" else Role.AUTOMATON


def _thread(number: int, max_length: int | None = None) -> Thread:
    address = {"conversation": number}
    if max_length:
        address |= {
            "max_length": max_length,
            "answer_length": min(ANSWER_LENGTH, max_length - RECEIPT_LENGTH),
        }
    return Thread(str(number), Scope.DIRECT, address)


def _is_note(post: Post) -> bool:
    return bool(post.address.get("private"))
