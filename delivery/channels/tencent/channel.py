import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any

from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from delivery.channels.base import ChatAdapter, Sighting, require_signature
from delivery.channels.chat import (
    CLOCK_SKEW,
    ChatMessage,
    Choices,
    Event,
    NotAuthentic,
    PartlyListed,
    Received,
    Role,
    Scope,
    Thread,
    Unsupported,
    Webhook,
)
from delivery.channels.options import STAFF_USERS
from delivery.channels.protocol import (
    ChannelConfig,
    ChannelError,
    Identity,
    Option,
    Outgoing,
    Post,
    Traits,
    credential,
)
from delivery.channels.service import ServiceError
from delivery.channels.tencent import callbacks, payload
from delivery.channels.tencent.api import HOSTS, OPTION_AT_FAULT, UNKNOWN_ACCOUNT, TencentApi
from delivery.channels.tencent.history import History
from delivery.channels.tencent.wire import TencentMessage, public_id, thread_at
from provenance.outbound import Reply
from provenance.text.characters import sha256

RETENTION = timedelta(days=7)  # the shortest that any plan keeps history
SESSIONS_KEPT = 100  # likewise, the fewest conversations that any plan lists
_MENTION = re.compile(r"(?<![A-Za-z0-9_.])[@＠](@?[A-Za-z0-9_#-]+(?:[.@][A-Za-z0-9_-]+)*)")


class TencentChannel(ChatAdapter):
    service: TencentApi
    service_class = TencentApi
    traits = Traits(
        title="Tencent RTC Chat",
        guide="channels/tencent.md",
        answer_length=1200,
        polls_per_second=100,
        options=(
            Option("sdk_app_id", "SDKAppID", _("The app's number, such as 1400000001."), required=True),
            Option("admin_user", _("Administrator's user id"), required=True),
            Option("bot_user", _("Bot's user id"), required=True),
            credential("secret_key", _("Secret key")),
            credential("callback_token", _("Callback token")),
            Option("region", _("Region"), _("The default is singapore."), choices=tuple(HOSTS)),
            Option("bot_name", _("Bot's nickname"), _("If clients write mentions with it.")),
            STAFF_USERS,
        ),
    )

    def __init__(self, config: ChannelConfig) -> None:
        super().__init__(config)
        self.bot = self.options["bot_user"]
        self.staff = self.listed("staff_users") | {self.options["admin_user"]}
        self.history = History(self.service, self.bot)
        # Clients write a mention with the nickname, where the account has one.
        names = "|".join(re.escape(name) for name in (self.bot, self.options.get("bot_name")) if name)
        self.our_mention = re.compile(rf"(?<![A-Za-z0-9_.])[@＠](?:{names})(?![A-Za-z0-9_-])[\s,:、]*", re.I)

    def identify(self) -> Identity:
        self._bot_exists()
        return Identity(self.bot, self.options.get("bot_name", self.bot))

    def problems(self) -> list[str]:
        missing = f"bot_user: the app has no account named {self.bot}. Create it in the Chat console."
        return [] if self._bot_exists() else [missing]

    def compose(self, message: Outgoing) -> Post:
        return payload.compose(message, bot=self.bot)

    def publish(self, post: Post) -> Reply:
        command = "openim/sendmsg" if "peer" in post.address else "group_open_http_svc/send_group_msg"
        return self.service.command(command, post.payload)

    def posted_id(self, post: Post, answer: Mapping[str, Any]) -> object:
        return answer.get("MsgKey" if "peer" in post.address else "MsgSeq")

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        thread = thread_at(post.address)
        by_number = thread.scope == Scope.ROOM and remote_id.isdecimal()
        named = self.history.in_group(post.address, int(remote_id)) if by_number else None
        recent = self.history.messages_since(since - CLOCK_SKEW, post.address)
        for item in chain([named] if named else [], recent):
            if self.is_copy(post, self._to_message(thread, item)):
                yield Sighting(public_id(thread, item), item.text == post.text)
                return
        if datetime.now(UTC) - since > RETENTION:
            raise ChannelError(str(_("The history may no longer reach back that far.")))

    def authenticate(self, webhook: Webhook) -> None:
        timestamp, sign = webhook.query.get("RequestTime", ""), webhook.query.get("Sign", "").lower()
        is_valid = constant_time_compare(sign, sha256(self.options["callback_token"] + timestamp))
        require_signature(is_valid, "Sign", timestamp, option="callback_token")
        if webhook.query.get("SdkAppid") != str(self.service.app_id):
            raise NotAuthentic("The callback is for another app.")

    def parse(self, webhook: Webhook) -> Received:
        return Received(callbacks.ACKNOWLEDGEMENT, callbacks.events(webhook, bot=self.bot))

    def confirm(self, event: Event) -> ChatMessage | None:
        claim, thread = event.claim, thread_at(event.claim["address"])
        if claim.get("type") == "AVChatRoom":
            raise Unsupported(
                f"{thread.address['group']} is a live room (AVChatRoom). It keeps no history, so messages "
                "can be neither confirmed nor read back, and none is answered. Use another type of group."
            )
        if thread.scope == Scope.DIRECT:
            since = datetime.fromtimestamp(claim["time"], UTC) - CLOCK_SKEW
            found = (
                item
                for item in self.history.messages_since(since, thread.address)
                if item.key == claim["key"]
            )
            item = next(found, None)
        else:
            item = self.history.in_group(thread.address, claim["seq"])
        if item is None or (claim.get("recalled") and not item.is_gone):
            return None
        message = self._to_message(thread, item)
        if claim.get("fingerprint") != callbacks.fingerprint(item):
            return message
        return replace(
            message,
            choices=Choices.read(claim["choices"]) if item.custom_data is None else message.choices,
            mentions=message.mentions | set(claim["mentions"]),
            addressed=message.addressed or self.bot in claim["mentions"],
        )

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        now, thread = datetime.now(UTC), thread_at(address)
        items = list(self.history.messages_since(since, address))
        return [replace(self._to_message(thread, item), read_at=now) for item in reversed(items)]

    def is_copy(self, post: Post, message: ChatMessage) -> bool:
        nonce = post.payload.get("MsgRandom", post.payload.get("Random"))
        return message.role == Role.OUR_ACCOUNT and message.nonce == str(nonce)

    def active_threads(self, *, since: datetime) -> list[Thread]:
        sessions, start = list(self.history.sessions()), int(since.timestamp())
        threads = [thread for each in sessions for thread in self.history.active_threads(each, start)]
        if len(sessions) >= SESSIONS_KEPT and all(each.time >= start for each in sessions):
            raise PartlyListed(
                f"Tencent RTC Chat lists only the latest {len(sessions)} conversations, and all of them "
                "are recent. A question whose callback was lost may have been missed.",
                threads,
            )
        return threads

    def _bot_exists(self) -> bool:
        """Reads its history, which also tests the credentials."""
        try:
            next(self.history.messages_since(datetime.now(UTC), {"peer": self.options["admin_user"]}), None)
        except ServiceError as failure:
            code = failure.field("ErrorCode")
            if code in OPTION_AT_FAULT:
                raise ChannelError(f"{failure}. Check {OPTION_AT_FAULT[code]}.") from None
            if code not in UNKNOWN_ACCOUNT:
                raise
            return False
        return True

    def _to_message(self, thread: Thread, item: TencentMessage) -> ChatMessage:
        role, text = self._role(thread, item), item.text
        mentions = {*_MENTION.findall(text), *(mention.account for mention in item.at)}
        addressed = thread.scope == Scope.DIRECT or self.bot in mentions or self.our_mention.search(text)
        if role != Role.OUR_ACCOUNT and thread.scope == Scope.ROOM:
            text = self.our_mention.sub("", text).strip()
        return ChatMessage(
            id=f"{thread.key}:{public_id(thread, item)}",
            remote_id=public_id(thread, item),
            thread=thread,
            sent_at=datetime.fromtimestamp(item.time, UTC),
            author_id=item.sender,
            role=role,
            text=text,
            addressed=bool(addressed),
            mentions=frozenset(mentions),
            choices=Choices.read(item.data),
            key=str(item.data.get("delivery", "")),
            nonce=str(item.random),
            recalled=item.is_gone,
        )

    def _role(self, thread: Thread, item: TencentMessage) -> Role:
        if item.is_system or not item.sender:
            return Role.AUTOMATON
        if item.sender == self.bot:
            return Role.OUR_ACCOUNT
        if item.data.get("kind") in ("ai", "system") and "delivery" in item.data:
            return Role.AUTOMATON  # another Counterfoil account: the two would answer each other for ever
        return Role.STAFF if thread.scope == Scope.ROOM and item.sender in self.staff else Role.PERSON
