"""Reading history on a timer, for channels that do not repeat a lost webhook."""

from datetime import datetime, timedelta
from typing import cast

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from delivery.accounts import note_contact
from delivery.channels.chat import ChatChannel, ChatMessage, PartlyListed, PolledChannel, ReadInTurns, Thread
from delivery.channels.protocol import ChannelError
from delivery.chat.inbound.deletions import read_with_deletions, standing_questions
from delivery.chat.inbound.inboxes import inbox_of, note_success, open_chat
from delivery.chat.inbound.incoming_messages import hear_all
from delivery.models import Account, InboundEvent, Inbox, WatchedThread
from provenance.runtime.jobs import Queue, chore, claim, job
from provenance.runtime.limits import LimitReached, spend

# Each read repeats the end of the last, which covers slow history and the two minutes for a recall.
OVERLAP = timedelta(minutes=3)
HEAD_START = timedelta(seconds=5)
SHORTEST_PAUSE = timedelta(seconds=10)
LONGEST_PAUSE = timedelta(minutes=10)
WATCH_FOR = timedelta(days=1)
CATCH_UP = timedelta(days=1)  # after an outage, older questions are left alone
FOLLOW_CHANGES_FOR = timedelta(hours=1)
LIST_EVERY = timedelta(seconds=30)
TURNS_PER_MINUTE = 20  # Slack allows 50 reads, and sending needs the rest


def watch(account: Account, thread: Thread) -> None:
    """Notes that a thread is active, so that it is read soon and often."""
    if not account.has_adapter(PolledChannel):
        return
    now = timezone.now()
    row, _ = WatchedThread.objects.update_or_create(
        account=account,
        key=thread.key,
        defaults={"active_at": now},
        create_defaults={"active_at": now, "address": thread.address, "read_to": now - CATCH_UP},
    )
    soon = now + SHORTEST_PAUSE
    WatchedThread.objects.filter(Q(due_at=None) | Q(due_at__gt=soon), pk=row.pk).update(due_at=soon)


@job(Queue.CHECK, rows=lambda: WatchedThread.objects.all())
def read_thread(thread_id: int) -> None:
    lease = claim(read_thread.rows(), thread_id)
    if not lease:
        return
    row = WatchedThread.objects.select_related("account").get(pk=thread_id)
    rows, now = WatchedThread.objects.filter(pk=row.pk), timezone.now()
    try:
        spend(f"poll:{row.account_id}", limit=row.account.traits.polls_per_second, per=timedelta(seconds=1))
    except LimitReached:
        rows.filter(due_at=lease).update(due_at=now + SHORTEST_PAUSE)
        return
    asked_to_wait = timedelta()
    opened_at = inbox_of(row.account).opened_at.replace(microsecond=0)
    try:
        channel = open_chat(row.account)
        messages = _read(row, channel, max(row.read_to - OVERLAP, now - CATCH_UP, opened_at))
    except ChannelError as error:
        note_contact(row.account, error)
        asked_to_wait = timedelta(seconds=error.retry_after)
    else:
        # A webhook may carry choices that history does not, so it gets the first turn.
        unread_webhooks = row.account.events.filter(
            state=InboundEvent.State.PENDING, tries=0, received_at__lt=now - HEAD_START
        )
        if not unread_webhooks.exists():
            hear_all(row.account, channel, [each for each in messages if each.sent_at <= now - HEAD_START])
            rows.update(read_to=now)
    quiet_for = now - row.active_at
    pause = _pause(quiet_for, asked_to_wait)
    rows.filter(due_at=lease).update(due_at=timezone.now() + pause if quiet_for < WATCH_FOR else None)


def _pause(in_vain_for: timedelta, asked_to_wait: timedelta) -> timedelta:
    return max(min(in_vain_for / 4, LONGEST_PAUSE), SHORTEST_PAUSE, asked_to_wait)


def _read(row: WatchedThread, channel: ChatChannel, since: datetime) -> list[ChatMessage]:
    """What was said from `since` on, and what has become of the questions shortly before."""
    if not row.account.traits.polls_changes:
        return channel.read(row.address, since=since)
    recent = standing_questions(row.account, row.key, timezone.now() - FOLLOW_CHANGES_FOR)
    start = min([since, *recent.values_list("created_at", flat=True)])
    messages = read_with_deletions(row.account, channel, row.key, row.address, start)
    return [each for each in messages if each.sent_at >= since or each.recalled or each.edited_at]


@job(Queue.CHECK, rows=lambda: Inbox.objects.all())
def list_threads(inbox_id: int) -> None:
    """Finds the threads of which no webhook has ever told us."""
    if not claim(list_threads.rows(), inbox_id):
        return
    inbox = Inbox.objects.select_related("account").get(pk=inbox_id)
    rows, now = Inbox.objects.filter(pk=inbox.pk), timezone.now()
    try:
        channel = open_chat(inbox.account)
        since = inbox.listed_at - OVERLAP
        threads = channel.active_threads(since=since) if isinstance(channel, PolledChannel) else []
        watched = inbox.account.watched_threads.exclude(due_at=None)
        # A thread that is long unread is failing, and a success here would hide that error.
        if not watched.filter(read_to__lt=now - 2 * LONGEST_PAUSE).exists():
            note_success(inbox.account)
    except PartlyListed as gap:
        threads = gap.threads
        # As a refused event it stays on show after the next webhook that works.
        on_show = {"state": InboundEvent.State.REFUSED, "detail": note_contact(inbox.account, gap)}
        inbox.account.events.update_or_create(event_id=f"unlisted:{now:%Y-%m-%d}", defaults=on_show)
    except ChannelError as error:
        asked_to_wait = timedelta(seconds=error.retry_after)
        rows.update(due_at=now + _pause(now - inbox.listed_at, asked_to_wait))  # known threads are still read
        note_contact(inbox.account, error)
        return
    for thread in threads:
        with transaction.atomic():
            watch(inbox.account, thread)
    rows.update(listed_at=now, due_at=timezone.now() + LIST_EVERY)


@chore(Queue.CHECK, every=LIST_EVERY)
def start_polling() -> None:
    for account in Account.with_adapter(PolledChannel):
        Inbox.objects.filter(pk=inbox_of(account).pk, due_at=None).update(due_at=timezone.now())


@chore(Queue.CHECK, every=timedelta(minutes=1))
def read_in_turns() -> None:
    for account in Account.with_adapter(ReadInTurns):
        try:
            _take_turns(account, cast(ReadInTurns, account.open_channel()))
        except ChannelError as error:
            note_contact(account, error)


def _take_turns(account: Account, channel: ReadInTurns) -> None:
    """The rows are a queue by `active_at`. Each keeps its own `read_to`, so a rate limit only delays it."""
    rows, began = account.watched_threads, timezone.now()
    earliest = max(began - CATCH_UP, inbox_of(account).opened_at)
    places = {place.key: place for place in channel.places()}
    if not places:
        return
    _line_up(account, list(places.values()), read_to=earliest, active_at=earliest)
    for number in range(TURNS_PER_MINUTE):
        row, now = rows.filter(active_at__lt=began).order_by("active_at", "pk").first(), timezone.now()
        if row is None:
            break
        turn, since = rows.filter(pk=row.pk), max(row.read_to - OVERLAP, earliest)
        if number == 0:  # one that fails is first in the next minute, and after that holds up no other
            turn.update(active_at=now)
        messages, threads = channel.scan(row.address, since=since)
        hear_all(account, channel, messages)
        _line_up(account, threads, read_to=since + OVERLAP, active_at=row.active_at)
        if row.key in places:
            turn.update(read_to=now, active_at=now)
        else:
            turn.delete()
    note_success(account)


def _line_up(account: Account, threads: list[Thread], read_to: datetime, active_at: datetime) -> None:
    shared = {"account": account, "read_to": read_to, "active_at": active_at}
    rows = [WatchedThread(key=each.key, address=each.address, **shared) for each in threads]
    WatchedThread.objects.bulk_create(rows, ignore_conflicts=True)
