"""Replies to mentions on X, through API v2."""

from delivery.channels.x.channel import XChannel

__all__ = ["XChannel"]
