import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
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
    DiscordItem,
    DiscordUser,
    Place,
    made_at,
)
from delivery.channels.discord.message import compose
from delivery.channels.options import STAFF_USERS
from delivery.channels.protocol import Identity, Option, Outgoing, Post, Traits, credential
from delivery.channels.public import Gone
from delivery.channels.service import ServiceError, fields_of, parsed
from provenance.outbound import Reply

MESSAGE_CONTENT = 1 << 18 | 1 << 19  # the application's flags, for a reviewed app and for a small one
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
        me = parsed(DiscordUser, self.service.get("/users/@me").json(), "the token's user")
        return Identity(me.id, me.username)

    def problems(self) -> list[str]:
        is_forum = {place.id: place.type == FORUM for place in self.service.channels()}
        forums, channels = sorted(self.listed("forums")), sorted(self.listed("channels"))
        found = [f"forums: {each} is no forum on this server." for each in forums if not is_forum.get(each)]
        found += [
            f"channels: {each} is no text channel on this server."
            for each in channels
            if is_forum.get(each, True)
        ]
        if not forums and not channels:
            found.append("Set forums or channels, or nothing is read.")
        flags = fields_of(self.service.get("/applications/@me")).get("flags")
        if isinstance(flags, int) and not flags & MESSAGE_CONTENT:
            found.append("Switch on the bot's Message Content intent, or questions arrive empty.")
        return found

    def compose(self, message: Outgoing) -> Post:
        return compose(message, has_buttons=bool(self.options.get("public_key")))

    def publish(self, post: Post) -> Reply:
        return self.service.call("POST", f"/channels/{post.address['channel']}/messages", json=post.payload)

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        channel, sources = post.address["channel"], post.payload["embeds"][0].get("description", "")
        for item in self.service.back_to(channel, since - CLOCK_SKEW):
            is_named = item.receipt.footer.text == KEY_PREFIX + post.key or item.id == remote_id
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
            items = list(self.service.back_to(address["channel"], since))
        except ServiceError as error:
            if error.field("code") != UNKNOWN_CHANNEL:
                raise
            return []  # deleted, with all that was in it
        return [self._heard(address, item) for item in reversed(items)]

    def comparable(self, text: str) -> str:
        """Discord may remove spacing and invisible characters."""
        return "".join(each for each in text if unicodedata.category(each)[0] not in "CZ")

    def active_threads(self, *, since: datetime) -> list[Thread]:
        rooms = self.listed("channels")
        places = [
            each for each in self.service.open_threads() if each.parent_id in rooms | self.listed("forums")
        ]
        places += [each for each in self.service.channels() if each.id in rooms] if rooms else []
        return [_thread(self._address(place)) for place in places if place.active_at >= since]

    def _address(self, place: Place) -> dict[str, Any]:
        poster = place.owner_id if place.parent_id in self.listed("forums") else None
        return {"channel": place.id, "is_thread": place.type in THREADS, "poster": poster}

    def _heard(self, address: Mapping[str, Any], item: DiscordItem) -> ChatMessage:
        thread, author, parent = _thread(address, item.id), item.author.id, item.referenced_message
        mentions = {user.id for user in (*item.mentions, parent and parent.author) if user}
        is_ours, is_staff = author == self.user_id, item.is_spoken and self._is_listed_staff(author)
        text, names_us = (item.content, 0) if is_ours else re.subn(rf"<@!?{self.user_id}>", "", item.content)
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
            text=text.strip() or (ATTACHMENT if item.attachments else ""),
            addressed=bool(names_us) or (is_to_us and not is_staff),
            mentions=frozenset(mentions),
            key=item.receipt.footer.text.removeprefix(KEY_PREFIX) if is_ours else "",
            edited_at=item.edited_timestamp,
        )

    def _role(self, item: DiscordItem, thread: Thread, is_staff: bool) -> Role:
        if not item.is_spoken:
            return Role.AUTOMATON
        # With no list of staff, the AI gives way to anyone who answers in a thread.
        gives_way = thread.scope == Scope.THREAD and not self.listed("staff_users") | self.listed(
            "staff_roles"
        )
        return Role.STAFF if is_staff or gives_way else Role.PERSON

    def _is_listed_staff(self, user: str) -> bool:
        roles = self.listed("staff_roles")
        return user in self.listed("staff_users") or bool(roles and roles.intersection(self._roles_of(user)))

    def _roles_of(self, user: str) -> list[str]:
        path = f"/guilds/{self.options['server_id']}/members/{user}"
        if (roles := _roles.get(self.service.base_url + path)) is None:
            roles = []
            with suppress(Gone):  # they have left the server
                roles = fields_of(self.service.get(path)).get("roles", [])
            _roles.set(self.service.base_url + path, roles)
        return roles


def _thread(address: Mapping[str, Any], message: str | None = None) -> Thread:
    """Our reply points at `message`."""
    place = {name: address[name] for name in ("channel", "is_thread", "poster")}
    return Thread(
        place["channel"], Scope.THREAD if place["is_thread"] else Scope.ROOM, {**place, "message": message}
    )
