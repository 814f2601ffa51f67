"""An event's life: stored at once, confirmed with the service, applied, and emptied."""

import json
import logging
from datetime import timedelta
from typing import cast

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from delivery.accounts import note_contact
from delivery.channels.chat import Event, EventListing, Helpdesk, Unsupported
from delivery.channels.protocol import ChannelError
from delivery.chat.inbound.helpdesks import follow_holder, read_holder
from delivery.chat.inbound.history_polling import CATCH_UP, OVERLAP, watch
from delivery.chat.inbound.inboxes import inbox_of, lock_inbox, note_success, open_chat
from delivery.chat.inbound.incoming_messages import hear_all
from delivery.models import Account, InboundEvent, Inbox
from provenance.runtime.jobs import Queue, chore, claim, job
from provenance.text.characters import storable

logger = logging.getLogger(__name__)

State = InboundEvent.State

# Seconds until each further try. History lags by moments, but an outage can last.
WAITS_FOR_HISTORY = (1, 2, 5, 15, 60)
WAITS_FOR_SERVICE = (*WAITS_FOR_HISTORY, 120, 300, 600, 1800, 3600)
KEEP_FOR = timedelta(days=7)  # far longer than any service repeats an event


@transaction.atomic
def store(account: Account, event: Event) -> None:
    inbox_of(account)
    fresh = {
        "claim": json.loads(json.dumps(event.claim), object_hook=_storable_values),
        "state": State.PENDING,
        "tries": 0,
        "due_at": timezone.now(),
    }
    row, is_new = InboundEvent.objects.get_or_create(
        account=account, event_id=storable(event.id), defaults=fresh
    )
    # What was untrue when somebody first claimed it, such as a recall, may be true by now.
    unsettled = InboundEvent.objects.filter(pk=row.pk, state__in=[State.PENDING, State.UNCONFIRMED])
    if is_new or unsettled.filter(tries__gt=0).update(**fresh):
        apply_event.enqueue(row.pk)


@job(Queue.CHECK, rows=lambda: InboundEvent.objects.filter(state=State.PENDING))
def apply_event(event_id: int) -> None:
    if not claim(apply_event.rows(), event_id):
        return
    row = InboundEvent.objects.select_related("account").get(pk=event_id)
    if row.state != State.PENDING:
        return
    try:
        _confirm_and_apply(row)
    except (InterfaceError, OperationalError):
        raise  # the database is away; the event comes due again when the lease ends
    except Exception as error:  # polling waits for pending events, so a bug must not keep one for ever
        logger.exception("Applying event %s failed", event_id)
        _try_later(row, WAITS_FOR_HISTORY, type(error).__name__)


def _confirm_and_apply(row: InboundEvent) -> None:
    try:
        channel = open_chat(row.account)
        message = channel.confirm(Event(row.event_id, row.claim))
        read_at, holder = timezone.now(), None
        if message and isinstance(channel, Helpdesk):
            holder = read_holder(row.account, channel, message)
    except Unsupported as error:
        return _settle(row, State.REFUSED, detail=note_contact(row.account, error))
    except ChannelError as error:
        return _try_later(row, WAITS_FOR_SERVICE, note_contact(row.account, error), error.retry_after)
    if message is None:
        return _try_later(row, WAITS_FOR_HISTORY, "The service's history does not show this.")
    with transaction.atomic():
        if holder:
            lock_inbox(row.account)  # before the conversation, as everywhere
            message = follow_holder(row.account, channel, message, holder, read_at)
        hear_all(row.account, channel, [message])
        watch(row.account, message.thread)
        _settle(row, State.APPLIED, recalled_id=message.id if message.recalled else "")
    note_success(row.account)


@chore(Queue.CHECK, every=timedelta(minutes=1))
def recover_lost_events() -> None:
    for account in Account.with_adapter(EventListing):
        inbox, now = inbox_of(account), timezone.now()
        since = max(inbox.listed_at - OVERLAP, now - CATCH_UP, inbox.opened_at)
        try:
            events = cast(EventListing, account.open_channel()).events_since(since)
        except ChannelError as error:
            note_contact(account, error)
            continue
        for event in events:
            store(account, event)
        Inbox.objects.filter(pk=inbox.pk).update(listed_at=now)
        note_success(account)


@chore(Queue.CHECK, every=timedelta(hours=1))
def forget_old_events() -> None:
    InboundEvent.objects.filter(received_at__lt=timezone.now() - KEEP_FOR).delete()


def _try_later(row: InboundEvent, waits: tuple[int, ...], detail: str, at_least: float = 0) -> None:
    if row.tries >= len(waits):
        return _settle(row, State.UNCONFIRMED, detail=detail)
    due_at = timezone.now() + timedelta(seconds=max(waits[row.tries], at_least))
    apply_event.rows().filter(pk=row.pk).update(tries=row.tries + 1, due_at=due_at, detail=detail)


def _settle(row: InboundEvent, state: str, *, detail: str = "", recalled_id: str = "") -> None:
    settled = {"state": state, "detail": detail, "recalled_id": recalled_id}
    apply_event.rows().filter(pk=row.pk).update(claim={}, due_at=None, **settled)


def _storable_values(data: dict[str, object]) -> dict[str, object]:
    return {name: storable(value) if isinstance(value, str) else value for name, value in data.items()}
