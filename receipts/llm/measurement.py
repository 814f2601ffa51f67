"""Calls that only measure, for a policy replay or an evaluation."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

replies_so_far: ContextVar[dict[str, Any] | None] = ContextVar("replies_so_far", default=None)  # by prompt


@contextmanager
def measuring() -> Iterator[None]:
    """A repeated request gets its earlier reply, so that the model is not what differs between two runs."""
    token = replies_so_far.set({})
    try:
        yield
    finally:
        replies_so_far.reset(token)
