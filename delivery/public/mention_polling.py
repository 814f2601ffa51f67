"""Following a channel on which people mention us: new mentions, and posts that were deleted."""

from datetime import timedelta
from typing import Any, cast

from django.utils import timezone

from delivery.accounts import note_contact
from delivery.channels.options import KEEP_DAYS
from delivery.channels.protocol import ChannelError
from delivery.channels.public import Mention, MentionFeed, PartlyRead
from delivery.ledger.preflight import Hold
from delivery.models import Account
from delivery.public.observing import confirm_identity
from delivery.public.opt_outs import has_opted_out, note_request_to_stop
from delivery.public.replies import queue_reply
from provenance.erasure import erase_sources
from provenance.erasure_queue import erase
from provenance.models import Capture, Source
from provenance.retention import expire
from provenance.runtime.jobs import Queue, chore, claim, job

POLLER = "polling"
POLL_MINUTES = 5
FIRST_POLL_REACH = timedelta(days=1)
# X wants a deleted post erased within 24 hours. Checking after 12 leaves the hourly chore a dozen tries.
RECHECK_AFTER = timedelta(hours=12)
LOOKUP_BATCH = 100


@job(Queue.FETCH, rows=lambda: Account.with_adapter(MentionFeed))
def poll_mentions(account_id: int) -> None:
    if not claim(poll_mentions.rows(), account_id):
        return
    account = Account.objects.get(pk=account_id)
    minutes = int(account.options.get("poll_minutes", POLL_MINUTES))
    row = Account.objects.filter(pk=account_id)
    pause = timedelta(minutes=minutes or POLL_MINUTES)
    if minutes:
        try:
            _take_mentions(account)
            note_contact(account)
        except Hold as hold:
            note_contact(account, hold.detail)
        except ChannelError as error:
            note_contact(account, error)
            pause = max(pause, timedelta(seconds=error.retry_after))
    row.update(due_at=timezone.now() + pause)


def _take_mentions(account: Account) -> None:
    channel = account.open_channel()
    confirm_identity(account, channel)
    cursor = account.cursor or {"start_time": f"{timezone.now() - FIRST_POLL_REACH:%Y-%m-%dT%H:%M:%SZ}"}
    try:
        _queue_replies(account, *cast(MentionFeed, channel).mentions(cursor))
    except PartlyRead as gap:
        _queue_replies(account, *gap.result)
        raise


def _queue_replies(account: Account, mentions: list[Mention], cursor: dict[str, Any]) -> None:
    """The cursor moves only after every mention is in the ledger, so none is lost."""
    for mention in mentions:
        note_request_to_stop(account, mention.record)
    for mention in mentions:
        if _needs_reply(account, mention):
            queue_reply(account, mention.target, actor=POLLER)
    Account.objects.filter(pk=account.pk).update(cursor=cursor)


def _needs_reply(account: Account, mention: Mention) -> bool:
    if mention.record.is_ours or has_opted_out(account.channel, mention.record.author):
        return False
    # Even an attempt that staff rejected: an edit must not bring the post back.
    return not account.attempts.filter(target=mention.target.key).exists()


@chore(Queue.FETCH, every=timedelta(hours=1))
def erase_deleted_posts() -> None:
    for account in Account.with_adapter(MentionFeed):
        try:
            _erase_deleted(account)
        except ChannelError as error:
            note_contact(account, error)


def _erase_deleted(account: Account) -> None:
    stored = Source.objects.filter(channel=account.channel, account=account.name, erased_at=None)
    if days := int(account.options.get(KEEP_DAYS.name, 0)):
        old = stored.filter(current__observed_at__lt=timezone.now() - timedelta(days=days))
        expire(old, erase_sources, actor=f"kept for {days} days")
    stale = stored.filter(current__last_seen_at__lte=timezone.now() - RECHECK_AFTER)
    sources = list(stale.order_by("current__last_seen_at"))
    for start in range(0, len(sources), LOOKUP_BATCH):
        batch = {source.native_id: source for source in sources[start : start + LOOKUP_BATCH]}
        try:
            deleted = cast(MentionFeed, account.open_channel()).deleted(list(batch))
        except PartlyRead as gap:
            note_contact(account, gap)
            deleted, batch = gap.result, {key: each for key, each in batch.items() if key not in gap.missed}
        if deleted:
            erase(
                {erase_sources: [batch.pop(each).pk for each in deleted]},
                actor=f"deleted on {account.channel}",
            )
        still_there = [source.current_id for source in batch.values() if source.current_id]
        Capture.objects.filter(pk__in=still_there).update(last_seen_at=timezone.now())
