"""Where two runs are compared, a model must not be what differs between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_replies: ContextVar[dict[str, Any] | None] = ContextVar("replies", default=None)


@contextmanager
def same_replies() -> Iterator[None]:
    """Within it, a request that was answered before gets that answer again, with no call."""
    token = _replies.set({})
    try:
        yield
    finally:
        _replies.reset(token)


def earlier_replies() -> dict[str, Any]:
    """By prompt. Outside `same_replies`, nothing that is put in is kept."""
    replies = _replies.get()
    return {} if replies is None else replies
