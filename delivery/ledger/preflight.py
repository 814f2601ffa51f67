"""Checks that read the channel just before a send, outside any transaction, and what a failed one does."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Unpack

from django import db

from delivery.channels.protocol import Channel, ChannelError, DoesNotFit, Post
from delivery.ledger.reasons import Reason
from delivery.ledger.states import SYSTEM, Changes, Overtaken, move
from delivery.models import Attempt
from delivery.models.attempts import State
from provenance.errors import Refused

logger = logging.getLogger(__name__)

Check = Callable[[Attempt, Channel, Post], Post | None]

CHECKS: list[Check] = []


class Hold(Exception):
    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def before_sending(check: Check) -> Check:
    """Registers a check. It sees every attempt on a remote channel, and raises `Hold` to stop one.

    It may return the post with what it learned for the read-back.
    """
    CHECKS.append(check)
    return check


@contextmanager
def held_on_failure(
    attempt: Attempt, *, on_crash: str, actor: str = SYSTEM, **changes: Unpack[Changes]
) -> Iterator[None]:
    """If the block fails, the attempt is held with the reason, which for a bug is `on_crash`."""
    try:
        yield
        return
    except Hold as hold:
        reason, detail = hold.reason, hold.detail
    except DoesNotFit as error:
        reason, detail = Reason.TOO_LONG, str(error)
    except ChannelError as error:
        reason, detail = Reason.COULD_NOT_CHECK, str(error)
    except (db.Error, Overtaken):
        raise  # the row comes due again when the lease ends, or it has been moved already
    except Exception as error:
        logger.exception("Work on delivery %s crashed", attempt.pk)
        reason, detail = on_crash, str(error) if isinstance(error, Refused) else type(error).__name__
    move(attempt, State.HELD, actor=actor, reason=reason, detail=detail, **changes)
