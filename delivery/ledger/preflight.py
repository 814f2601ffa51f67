"""Checks that read the channel just before a send, outside any transaction."""

from collections.abc import Callable

from delivery.channels.protocol import Channel, Post
from delivery.models import Attempt

Check = Callable[[Attempt, Channel, Post], None]

CHECKS: list[Check] = []


class Hold(Exception):
    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def before_sending(check: Check) -> Check:
    """Registers a check. It sees every attempt on a remote channel, and raises `Hold` to stop one."""
    CHECKS.append(check)
    return check
