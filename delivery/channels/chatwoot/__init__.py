"""Chatwoot, as an agent bot."""

from delivery.channels.chatwoot.channel import ChatwootChannel

__all__ = ["ChatwootChannel"]
