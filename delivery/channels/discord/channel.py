import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.utils.translation import gettext_lazy as _

from delivery.channels.base import ChatAdapter, Sighting
from delivery.channels.chat import (
    ATTACHMENT,
    CLOCK_SKEW,
    ChatMessage,
    Choices,
    Event,
    Received,
    Role,
    Scope,
    Thread,
    Webhook,
)
from delivery.channels.discord import interactions
from delivery.channels.discord.api import (
    FORUM,
    KEY_PREFIX,
    THREADS,
    UNKNOWN_CHANNEL,
    DiscordApi,
    DiscordMessage,
    DiscordUser,
    Place,
    made_at,
)
from delivery.channels.discord.message import compose
from delivery.channels.discord.permissions import missing_permissions
from delivery.channels.options import STAFF_USERS
from delivery.channels.protocol import ChannelError, Identity, Option, Outgoing, Post, Traits, credential
from delivery.channels.service import ServiceError
from provenance.outbound import Reply

NO_CONTENT = (
    "Switch on the bot's Message Content intent, or renew Discord's approval of it. Questions arrive empty."
)
_IDS = r"[0-9,\s]+"
# History does not say which roles an author has, and asking at every poll would use up the rate limit.
_roles = LocMemCache("discord roles", {"TIMEOUT": 300, "OPTIONS": {"MAX_ENTRIES": 10_000}})


class DiscordChannel(ChatAdapter):
    service: DiscordApi
    service_class = DiscordApi
    traits = Traits(
        title="Discord",
        guide="channels/discord.md",
        answer_length=1600,
        polls_changes=True,
        options=(
            credential("bot_token", _("Bot token")),
            Option(
                "server_id",
                _("Server id"),
                _("A number. In developer mode, Copy ID gives it."),
                required=True,
                pattern="[0-9]+",
            ),
            Option(
                "forums",
                _("Help forums"),
                _("Ids, separated by commas. Every new post is answered."),
                pattern=_IDS,
            ),
            Option(
                "channels", _("Channels"), _("Ids, separated by commas. Mentions are answered."), pattern=_IDS
            ),
            Option(
                "public_key",
                _("Public key"),
                _("The application's 64 hex digits. Without it, choices are typed."),
                pattern="[0-9A-Fa-f]{64}",
            ),
            Option("staff_roles", _("Staff roles"), _("Role ids, separated by commas."), pattern=_IDS),
            STAFF_USERS,
        ),
    )

    def identify(self) -> Identity:
        me = self.service.get_parsed(DiscordUser, "/users/@me", "the token's user")
        return Identity(me.id, me.username)

    def problems(self) -> list[str]:
        places = {place.id: place for place in self.service.channels()}
        roles, our_roles = self.service.roles(), self.service.roles_of(self.user_id)
        found = []
        for option, kind in (("forums", "forum"), ("channels", "text channel")):
            for each in sorted(self.listed(option)):
                if each not in places or (places[each].type == FORUM) != (option == "forums"):
                    found.append(f"{option}: {each} is no {kind} that the bot can see on this server.")
                elif missing := missing_permissions(
                    places[each],
                    roles,
                    everyone=self.options["server_id"],
                    our_roles=our_roles,
                    user=self.user_id,
                ):
                    found.append(f"{option}: in {each}, the bot lacks {', '.join(missing)}.")
        if not self.listed("forums") | self.listed("channels"):
            found.append("Set forums or channels, or nothing is read.")
        if self.service.hides_content():
            found.append(NO_CONTENT)
        return found

    def compose(self, message: Outgoing) -> Post:
        return compose(message, has_buttons=bool(self.options.get("public_key")))

    def publish(self, post: Post) -> Reply:
        return self.service.call("POST", f"/channels/{post.address['channel']}/messages", json=post.payload)

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        channel, sources = post.address["channel"], post.payload["embeds"][0].get("description", "")
        for item in self.service.messages_since(channel, since - CLOCK_SKEW):
            is_named = item.receipt.footer == KEY_PREFIX + post.key or item.id == remote_id
            if is_named and item.author.id == self.user_id:
                # Without Embed Links the sources are dropped, and then it is not what we sent.
                is_same = self.same_text(post.text + sources, item.content + item.receipt.description)
                yield Sighting(
                    item.id,
                    is_same,
                    f"https://discord.com/channels/{self.options['server_id']}/{channel}/{item.id}",
                )

    def authenticate(self, webhook: Webhook) -> None:
        interactions.authenticate(webhook, public_key=self.options.get("public_key", ""))

    def parse(self, webhook: Webhook) -> Received:
        return interactions.parse(webhook.body)

    def confirm(self, event: Event) -> ChatMessage:
        claim = event.claim
        thread = _thread(self._address(self.service.place(claim["channel"])), claim["question"])
        choices = Choices.read(claim["choices"])
        return ChatMessage(
            event.id,
            claim["id"],
            thread,
            made_at(claim["id"]),
            claim["user"],
            addressed=True,
            choices=choices,
        )

    def read(self, address: Mapping[str, Any], *, since: datetime) -> list[ChatMessage]:
        try:
            items = list(self.service.messages_since(address["channel"], since))
        except ServiceError as error:
            if error.field("code") != UNKNOWN_CHANNEL:
                raise
            return []  # deleted, with all that was in it
        return [self._to_message(address, item) for item in reversed(items)]

    def comparable(self, text: str) -> str:
        """Discord may remove spacing and invisible characters."""
        return "".join(each for each in text if unicodedata.category(each)[0] not in "CZ")

    def active_threads(self, *, since: datetime) -> list[Thread]:
        # Discord can take the intent away. New posts then wait, since a title alone may be answered wrongly.
        if self.listed("forums") and self.service.hides_content():
            raise ChannelError(NO_CONTENT)
        rooms = self.listed("channels")
        places = [
            each for each in self.service.open_threads() if each.parent_id in rooms | self.listed("forums")
        ]
        places += [each for each in self.service.channels() if each.id in rooms] if rooms else []
        return [_thread(self._address(place)) for place in places if place.active_at >= since]

    def _address(self, place: Place) -> dict[str, Any]:
        poster = place.owner_id if place.parent_id in self.listed("forums") else None
        return {"channel": place.id, "is_thread": place.type in THREADS, "poster": poster}

    def _to_message(self, address: Mapping[str, Any], item: DiscordMessage) -> ChatMessage:
        thread, author = _thread(address, item.id), item.author.id
        mentions = {user.id for user in (*item.mentions, item.replies_to) if user}
        is_ours, is_staff = author == self.user_id, item.is_spoken and self._is_listed_staff(author)
        text, names_us = (item.content, 0) if is_ours else re.subn(self._our_mention(item), "", item.content)
        text = "\n".join([text, *(each.content for each in item.message_snapshots)])
        if item.id == address["channel"] and address["poster"]:  # a forum post often asks in its title
            title = self.service.place(item.id).name or ""
            text = text if title in text else f"{title}\n{text}"
        # A forum post's author talks to us unless they name someone else. Staff must write our name.
        is_to_us = self.user_id in mentions or (author == address["poster"] and not mentions)
        return ChatMessage(
            id=item.id,
            remote_id=item.id,
            thread=thread,
            sent_at=item.timestamp,
            author_id=author,
            role=Role.OUR_ACCOUNT if is_ours else self._role(item, thread, is_staff),
            text=text.strip() or (ATTACHMENT if item.has_attachment else ""),
            addressed=bool(names_us) or (is_to_us and not is_staff),
            mentions=frozenset(mentions),
            key=item.receipt.footer.removeprefix(KEY_PREFIX) if is_ours else "",
            edited_at=item.edited_timestamp,
        )

    def _our_mention(self, item: DiscordMessage) -> str:
        """A pattern for our mention. It includes the bot's own role, which Discord offers under its name."""
        if not item.mention_roles:
            return rf"<@!?{self.user_id}>"
        ours = self._cached_roles(
            "own", lambda: [role.id for role in self.service.roles() if role.bot_id == self.user_id]
        )
        return "|".join([rf"<@!?{self.user_id}>", *(f"<@&{role}>" for role in ours)])

    def _role(self, item: DiscordMessage, thread: Thread, is_staff: bool) -> Role:
        if not item.is_spoken:
            return Role.AUTOMATON
        # With no list of staff, the AI gives way to anyone who answers in a thread.
        has_staff = self.listed("staff_users") or self.listed("staff_roles")
        gives_way = thread.scope == Scope.THREAD and not has_staff
        return Role.STAFF if is_staff or gives_way else Role.PERSON

    def _is_listed_staff(self, user: str) -> bool:
        roles = self.listed("staff_roles")
        theirs = self._cached_roles(user, lambda: self.service.roles_of(user)) if roles else []
        return user in self.listed("staff_users") or not roles.isdisjoint(theirs)

    def _cached_roles(self, whose: str, read_roles: Callable[[], list[str]]) -> list[str]:
        key = "/".join([self.service.base_url, self.options["server_id"], self.user_id, whose])
        return _roles.get_or_set(key, read_roles) or []


def _thread(address: Mapping[str, Any], message: str | None = None) -> Thread:
    """`message` is the id of the message that our reply will refer to."""
    place = {name: address[name] for name in ("channel", "is_thread", "poster")}
    return Thread(
        place["channel"], Scope.THREAD if place["is_thread"] else Scope.ROOM, {**place, "message": message}
    )
