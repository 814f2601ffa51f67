"""Reading an `unknown` attempt back. Not seeing it never proves that it was not posted."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.channels.protocol import ChannelError, Lookup, Post, Presence
from delivery.ledger.reasons import Reason
from delivery.ledger.states import SYSTEM, Changes, Overtaken, move
from delivery.models import Attempt
from delivery.models.attempts import RELEASED, TICKETS, State
from provenance.runtime.jobs import Queue, claim, job

logger = logging.getLogger(__name__)

FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(hours=6)


def unknown() -> QuerySet[Attempt]:
    return Attempt.objects.filter(~TICKETS, state=State.UNKNOWN)


@job(Queue.SEND, rows=unknown)
def reconcile_attempt(attempt_id: int) -> None:
    if claim(unknown(), attempt_id) and (attempt := unknown().filter(pk=attempt_id).first()):
        with suppress(Overtaken):
            read_back(attempt)


def reconcile_all(*, actor: str) -> list[Attempt]:
    """Reads back every `unknown` attempt, due or not, and returns them as they then stand."""
    ids = list(unknown().order_by("pk").values_list("pk", flat=True))
    attempts = []
    for attempt_id in ids:
        attempt = Attempt.objects.select_related("account").get(pk=attempt_id)
        try:
            read_back(attempt, actor=actor)
        except Overtaken:
            attempt.refresh_from_db()
        attempts.append(attempt)
    return attempts


def read_back(attempt: Attempt, *, actor: str = SYSTEM, remote_id: str = "") -> Lookup:
    """Looks for the post now, at `remote_id` if a person gave an id or a link. Only our own post verifies."""
    if attempt.state != State.UNKNOWN:
        raise Overtaken(_("This delivery is already settled."))
    lookup = _look_up(attempt, remote_id or attempt.remote_id)
    if not attempt.remote_id and _is_anothers(lookup.remote_id, attempt):
        lookup = Lookup(Presence.NOT_SEEN, _("The message with these words belongs to another delivery."))
    now = timezone.now()
    checked: Changes = {"last_checked_at": now, "check_count": attempt.check_count + 1}
    if lookup.presence == Presence.FOUND and lookup.remote_id:
        state, reason = State.VERIFIED, Reason.VOUCHED_FOR if lookup.is_reworded else Reason.READ_BACK
        if lookup.undelivered:  # not `failed`, which frees the target: the service may yet deliver it
            reason = Reason.NOT_DELIVERED
        checked |= {"remote_id": lookup.remote_id, "remote_url": lookup.url}
    else:
        state = State.UNKNOWN
        reason = Reason.NOT_SEEN if lookup.presence == Presence.NOT_SEEN else Reason.COULD_NOT_CHECK
        wait = min(FIRST_WAIT * 2 ** min(attempt.check_count, 20), LONGEST_WAIT)
        checked["due_at"] = now + max(wait, timedelta(seconds=lookup.retry_after))
    move(attempt, state, actor=actor, reason=reason, detail=lookup.detail, **checked)
    return lookup


def _is_anothers(remote_id: str, attempt: Attempt) -> bool:
    """Where a service keeps no key of ours, the same words may have been sent again since."""
    # The rest is compared here, or SQLite would read all of the account's attempts.
    holders = Attempt.objects.filter(remote_id=remote_id).values_list("account", "conversation", "state")
    place = attempt.account_id, attempt.conversation_id
    return bool(remote_id) and any(each[:2] == place and each[2] not in RELEASED for each in holders)


def _look_up(attempt: Attempt, remote_id: str) -> Lookup:
    if attempt.is_ticket:
        return Lookup(Presence.COULD_NOT_CHECK, _("Only a person can look in the help desk."))
    if attempt.erased_at:
        return Lookup(Presence.COULD_NOT_CHECK, _("The text was erased, so there is nothing to compare."))
    try:
        since = attempt.sent_at or attempt.created_at
        return attempt.account.open_channel().find(Post(**attempt.post), remote_id=remote_id, since=since)
    except ChannelError as error:
        return Lookup(Presence.COULD_NOT_CHECK, str(error))
    except Exception as error:  # one adapter's bug must not stop the other read-backs
        logger.exception("The adapter crashed while reading %s back", attempt.key)
        return Lookup(Presence.COULD_NOT_CHECK, type(error).__name__)
