import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _

from delivery.channels.chat import (
    CLOCK_SKEW,
    ChatMessage,
    Choices,
    Event,
    Received,
    Role,
    Scope,
    Thread,
    Unsupported,
    Webhook,
    listed,
)
from delivery.channels.protocol import (
    ChannelConfig,
    ChannelError,
    Identity,
    Lookup,
    Outcome,
    Outgoing,
    Post,
    Presence,
    Sent,
    Traits,
)
from delivery.channels.tencent import callbacks, payload
from delivery.channels.tencent.api import OPTION_AT_FAULT, UNKNOWN_ACCOUNT, Api, TencentFailure, serialised
from delivery.channels.tencent.history import History
from delivery.channels.tencent.wire import TencentItem, public_id, thread_at

RETENTION = timedelta(days=7)  # the shortest that any plan keeps history
RATE_LIMIT_PAUSE = 10
_MENTION = re.compile(r"(?<![A-Za-z0-9_.])[@＠](@?[A-Za-z0-9_#-]+(?:[.@][A-Za-z0-9_-]+)*)")


class TencentChannel:
    traits = Traits(
        required_options=("sdk_app_id", "admin_user", "bot_user", "secret_key", "callback_token"),
        optional_options=("region", "bot_name", "staff_users"),
        secret_options=("secret_key", "callback_token"),
        answer_length=1200,
    )

    def __init__(self, config: ChannelConfig) -> None:
        if missing := [name for name in self.traits.required_options if not config.options.get(name)]:
            raise ChannelError(f"Missing options: {', '.join(missing)}")
        self.options = config.options
        self.bot = config.options["bot_user"]
        self.staff = listed(config.options.get("staff_users", "")) | {config.options["admin_user"]}
        self.api = Api(config)
        self.history = History(self.api, self.bot)
        # Clients write a mention with the nickname, where the account has one.
        names = "|".join(re.escape(name) for name in (self.bot, config.options.get("bot_name")) if name)
        self.our_mention = re.compile(rf"(?<![A-Za-z0-9_.])[@＠](?:{names})(?![A-Za-z0-9_-])[\s,:、]*", re.I)

    def identify(self) -> Identity:
        try:
            self._read_own_history()
        except TencentFailure as failure:
            if failure.code in OPTION_AT_FAULT:
                raise ChannelError(f"{failure}. Check {OPTION_AT_FAULT[failure.code]}.") from None
            if failure.code not in UNKNOWN_ACCOUNT:
                raise
        return Identity(self.bot, self.options.get("bot_name", self.bot))

    def problems(self) -> list[str]:
        try:
            self._read_own_history()
        except TencentFailure as failure:
            if failure.code in UNKNOWN_ACCOUNT:
                return [f"bot_user: the app has no account named {self.bot}. Create it in the Chat console."]
            return [str(failure)]
        return []

    def compose(self, message: Outgoing) -> Post:
        return payload.compose(message, bot=self.bot)

    def send(self, post: Post) -> Sent:
        direct = "peer" in post.address
        command = "openim/sendmsg" if direct else "group_open_http_svc/send_group_msg"
        try:
            answer = self.api.call(command, post.payload)
        except TencentFailure as failure:
            return Sent(failure.outcome, str(failure), retry_after=RATE_LIMIT_PAUSE)
        reply = serialised(answer)
        if reason := answer.get("MsgDropReason"):
            detail = f"Tencent RTC Chat dropped the message: {reason}"
            return Sent(Outcome.NOT_NOW, detail, service_reply=reply, retry_after=RATE_LIMIT_PAUSE)
        remote_id = str(answer.get("MsgKey" if direct else "MsgSeq") or "")
        return Sent(Outcome.ACCEPTED, remote_id=remote_id, service_reply=reply)

    def find(self, post: Post, *, remote_id: str, since: datetime) -> Lookup:
        thread = thread_at(post.address)
        try:
            by_number = thread.scope == Scope.ROOM and remote_id.isdecimal()
            named = self.history.in_group(post.address, int(remote_id)) if by_number else None
            recent = self.history.back_to(int((since - CLOCK_SKEW).timestamp()), post.address)
            candidates = chain([named] if named else [], recent)
            copy = next((item for item in candidates if self.is_copy(post, self._heard(thread, item))), None)
        except ChannelError as error:
            return Lookup(Presence.COULD_NOT_CHECK, str(error))
        if copy and copy.text == post.text and public_id(thread, copy):
            return Lookup(Presence.FOUND, remote_id=public_id(thread, copy))
        if copy:
            return Lookup(Presence.NOT_SEEN, _("Our message is there, but recalled or with another text."))
        if datetime.now(UTC) - since > RETENTION:
            return Lookup(Presence.COULD_NOT_CHECK, _("The history may no longer reach back that far."))
        return Lookup(Presence.NOT_SEEN)

    def receive(self, webhook: Webhook) -> Received:
        callbacks.authenticate(webhook, app_id=self.api.app_id, token=self.options["callback_token"])
        return Received(callbacks.ACKNOWLEDGEMENT, callbacks.events(webhook, bot=self.bot))

    def confirm(self, event: Event) -> ChatMessage | None:
        claim, thread = event.claim, thread_at(event.claim["address"])
        if claim.get("type") == "AVChatRoom":
            raise Unsupported(
                f"{thread.address['group']} is a live room (AVChatRoom). It keeps no history, so messages "
                "can be neither confirmed nor read back, and none is answered. Use another type of group."
            )
        if thread.scope == Scope.DIRECT:
            since = claim["time"] - int(CLOCK_SKEW.total_seconds())
            found = (item for item in self.history.back_to(since, thread.address) if item.key == claim["key"])
            item = next(found, None)
        else:
            item = self.history.in_group(thread.address, claim["seq"])
        if item is None or (claim.get("recalled") and not item.is_gone):
            return None
        message = self._heard(thread, item)
        if claim.get("fingerprint") != callbacks.fingerprint(item):
            return message
        return replace(
            message,
            choices=Choices.read(claim["choices"]) if item.custom_data is None else message.choices,
            mentions=message.mentions | set(claim["mentions"]),
            addressed=message.addressed or self.bot in claim["mentions"],
        )

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        items = list(self.history.back_to(int(since.timestamp()), address))
        return [self._heard(thread_at(address), item) for item in reversed(items)]

    def is_copy(self, post: Post, message: ChatMessage) -> bool:
        nonce = post.payload.get("MsgRandom", post.payload.get("Random"))
        return message.role == Role.OUR_ACCOUNT and message.nonce == str(nonce)

    def active_threads(self, *, since: datetime) -> list[Thread]:
        return list(self.history.active_threads(int(since.timestamp())))

    def _read_own_history(self) -> None:
        now = int(datetime.now(UTC).timestamp())
        next(self.history.back_to(now, {"peer": self.options["admin_user"]}), None)

    def _heard(self, thread: Thread, item: TencentItem) -> ChatMessage:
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

    def _role(self, thread: Thread, item: TencentItem) -> Role:
        if item.is_system or not item.sender:
            return Role.AUTOMATON
        if item.sender == self.bot:
            return Role.OUR_ACCOUNT
        if item.data.get("kind") in ("ai", "system") and "delivery" in item.data:
            return Role.AUTOMATON  # another Counterfoil account: the two would answer each other for ever
        return Role.STAFF if thread.scope == Scope.ROOM and item.sender in self.staff else Role.PERSON
