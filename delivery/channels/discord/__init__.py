"""Discord. Messages are polled, so no worker holds a connection, and buttons arrive as HTTP interactions."""

from delivery.channels.discord.channel import DiscordChannel

__all__ = ["DiscordChannel"]
