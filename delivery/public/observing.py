"""Reading a target and its thread as the account's own user, and capturing what was read."""

from dataclasses import dataclass
from typing import cast

from django.db import transaction

from delivery.accounts import other_user
from delivery.channels.protocol import Channel, ChannelError
from delivery.channels.public import Gone, ParentMissing, PublicChannel, Record, Thread, Unconfirmed
from delivery.ledger.preflight import Hold
from delivery.ledger.reasons import Reason
from delivery.models import Account, Attempt
from delivery.public.opt_outs import note_request_to_stop
from provenance.captures import observe_message
from provenance.models import Capture

MAX_RECORDS = 50  # of a thread, the latest
MAX_CHARACTERS = 200_000  # of one record

_REASONS: dict[type, str] = {
    Gone: Reason.ORIGINAL_GONE,
    ParentMissing: Reason.PARENT_MISSING,
    Unconfirmed: Reason.UNCONFIRMED,
}


@dataclass(frozen=True)
class Observation:
    thread: Thread
    original: Capture
    others: list[Capture]  # oldest first

    @property
    def cut(self) -> str:
        """What was left out, for the attempt's history."""
        notes = [self.thread.cut]
        if (count := len(self.thread.others)) > MAX_RECORDS:
            notes.append(f"Only the latest {MAX_RECORDS} of {count} comments were captured.")
        if any(capture.truncated for capture in (self.original, *self.others)):
            notes.append(f"A text was cut at {MAX_CHARACTERS:,} characters.")
        return " ".join(filter(None, notes))


def confirm_identity(account: Account, channel: Channel) -> None:
    """The first use fixes who the account is. Raises `Hold` and `ChannelError`."""
    identity = channel.identify()
    if (identity.id, identity.handle) != (account.user_id, account.handle):
        same_or_new = Account.objects.filter(pk=account.pk, user_id__in=["", identity.id])
        same_or_new.update(user_id=identity.id, handle=identity.handle)
        account.refresh_from_db(fields=["user_id", "handle"])
    if identity.id != account.user_id:
        raise Hold(Reason.IDENTITY_CHANGED, other_user(account, identity))


def observe_thread(attempt: Attempt, channel: Channel) -> Observation:
    """Raises `Hold` or `ChannelError` unless the target's and each parent's author and text are confirmed."""
    account = attempt.account
    confirm_identity(account, channel)
    try:
        thread = cast(PublicChannel, channel).read(attempt.address)
    except ChannelError as error:
        raise Hold(_REASONS.get(type(error), Reason.COULD_NOT_CHECK), str(error)) from None
    if not (thread.original.readable or thread.original.text).strip():
        raise Hold(Reason.UNCONFIRMED, "The original has no text.")
    with transaction.atomic():
        for record in (thread.original, *thread.others):
            note_request_to_stop(account, record)
        # Oldest first, so that two threads that share posts lock them in the same order.
        others = [_capture(account, record) for record in thread.others[-MAX_RECORDS:]]
        original = _capture(account, thread.original)
    if original.erased_at:
        raise Hold(Reason.ERASED)
    return Observation(thread, original, [capture for capture in others if not capture.erased_at])


def _capture(account: Account, record: Record) -> Capture:
    return observe_message(
        channel=account.channel,
        account=account.name,
        native_id=record.id,
        parent_native_id=record.parent_id,
        text=record.text[:MAX_CHARACTERS],
        extracted=record.readable[:MAX_CHARACTERS] if record.readable != record.text else "",
        truncated=len(record.text) > MAX_CHARACTERS,
        title=record.title,
        origin=record.url,
        author=record.author.handle,
        author_id=record.author.id,
        is_ours=record.is_ours,
        method=record.method,
        confirmation=record.confirmation,
        updated_at=record.updated_at,
    )
