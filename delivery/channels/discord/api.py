"""Discord's HTTP API, and the parts of its objects that we rely on."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from typing import Annotated, Any

from django.conf import settings
from pydantic import AliasPath, AwareDatetime, Field, StringConstraints

from delivery.channels.protocol import ChannelError
from delivery.channels.public import Gone
from delivery.channels.service import Page, Service, ServiceError, Wire, fields_of, parsed
from provenance.outbound import USER_AGENT, Reply

PAGE_SIZE = 100
FORUM, THREADS = 15, (10, 11, 12)
UNKNOWN_CHANNEL = 10003
KEY_PREFIX = "ref "
MESSAGE_CONTENT = 1 << 18 | 1 << 19  # the application's flags, for a reviewed app and for a small one
# Discord blocks an address that keeps getting a 401 or a 403.
PAUSE_WHEN_DENIED = 600
_EPOCH_MS = 1_420_070_400_000

Snowflake = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,20}$")]


class DiscordUser(Wire):
    id: Snowflake
    username: str = ""
    bot: bool = False


class Embed(Wire):
    description: str = ""
    footer: str = Field(default="", validation_alias=AliasPath("footer", "text"))


class Forwarded(Wire):
    content: str = Field("", validation_alias=AliasPath("message", "content"))
    attachments: list[Any] = Field([], validation_alias=AliasPath("message", "attachments"))


class DiscordMessage(Wire):
    """One message."""

    id: Snowflake
    author: DiscordUser
    timestamp: AwareDatetime
    type: int = 0
    content: str = ""
    edited_timestamp: AwareDatetime | None = None
    webhook_id: str | None = None
    mentions: list[DiscordUser] = []
    mention_roles: list[str] = []
    message_snapshots: list[Forwarded] = []
    replies_to: DiscordUser | None = Field(None, validation_alias=AliasPath("referenced_message", "author"))
    embeds: list[Embed] = []
    attachments: list[Any] = []

    @property
    def is_spoken(self) -> bool:
        """A person's message or reply, unlike a bot's post or "pinned a message"."""
        return self.type in (0, 19) and not self.author.bot and not self.webhook_id

    @property
    def has_attachment(self) -> bool:
        return bool(self.attachments) or any(each.attachments for each in self.message_snapshots)

    @property
    def receipt(self) -> Embed:
        """The embed that we sent, among the link previews that Discord adds."""
        return next((each for each in self.embeds if each.footer.startswith(KEY_PREFIX)), Embed())


class ServerRole(Wire):
    id: Snowflake
    permissions: int = 0
    bot_id: str | None = Field(None, validation_alias=AliasPath("tags", "bot_id"))


class Overwrite(Wire):
    """What one channel changes for a role or a member."""

    id: Snowflake
    allow: int = 0
    deny: int = 0


class Place(Wire):
    """A channel, a forum or a thread."""

    id: Snowflake
    type: int
    name: str | None = None
    parent_id: str | None = None
    owner_id: str | None = None
    last_message_id: Snowflake | None = None
    permission_overwrites: list[Overwrite] = []

    @property
    def active_at(self) -> datetime:
        return made_at(self.last_message_id or self.id)


def made_at(snowflake: str) -> datetime:
    return datetime.fromtimestamp(((int(snowflake) >> 22) + _EPOCH_MS) / 1000, UTC)


class DiscordApi(Service):
    name, site, prefix = "Discord", "https://discord.com", "/api/v10"
    refusals = (400, 401, 403, 404)
    usual_pause = 5

    def credentials(self) -> dict[str, Any]:
        # Discord asks for "DiscordBot (url, version)". The only address that we have is the install's.
        agent = f"DiscordBot ({settings.COUNTERFOIL_PUBLIC_URL or 'http://localhost'}, 1) {USER_AGENT}"
        return {"headers": {"Authorization": f"Bot {self.options['bot_token']}", "User-Agent": agent}}

    def pause(self, reply: Reply) -> float:
        seconds = fields_of(reply).get("retry_after")
        return seconds if isinstance(seconds, int | float) and seconds > 0 else super().pause(reply)

    def call(self, method: str, path: str, **request: Any) -> Reply:
        try:
            return super().call(method, path, **request)
        except ServiceError as error:
            if error.status in (401, 403):
                error.retry_after = PAUSE_WHEN_DENIED
            raise

    @property
    def server(self) -> str:
        return f"/guilds/{self.options['server_id']}"

    def place(self, channel: str) -> Place:
        return self.get_parsed(Place, f"/channels/{channel}", "the channel")

    def channels(self) -> list[Place]:
        return self.get_parsed(list[Place], f"{self.server}/channels", "the channels")

    def roles(self) -> list[ServerRole]:
        return self.get_parsed(list[ServerRole], f"{self.server}/roles", "the roles")

    def hides_content(self) -> bool:
        flags = fields_of(self.get("/applications/@me")).get("flags")
        return isinstance(flags, int) and not flags & MESSAGE_CONTENT

    def roles_of(self, user: str) -> list[str]:
        with suppress(Gone):  # they have left the server
            return fields_of(self.get(f"{self.server}/members/{user}")).get("roles", [])
        return []

    def open_threads(self) -> list[Place]:
        listed = fields_of(self.get(f"{self.server}/threads/active")).get("threads")
        return parsed(list[Place], listed, "the threads")

    def messages_since(self, channel: str, since: datetime) -> Iterator[DiscordMessage]:
        """Newest first."""
        items = (item for page in self.pages(partial(self._page, channel)) for item in page.items)
        return takewhile(lambda item: item.timestamp >= since, items)

    def _page(self, channel: str, **window: str) -> Page[DiscordMessage]:
        reply = self.call("GET", f"/channels/{channel}/messages", params={"limit": PAGE_SIZE, **window})
        items = parsed(list[DiscordMessage], reply.json(), "the messages")
        if not items and not window:  # this is also how Discord says that we may not read them
            raise ChannelError(f"Discord shows no messages in {channel}. Allow Read Message History there.")
        return Page(items, {"before": items[-1].id} if len(items) >= PAGE_SIZE else None)
