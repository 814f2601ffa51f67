"""The accounts that take webhooks."""

from delivery.accounts import note_contact
from delivery.channels.chat import ChatChannel
from delivery.channels.protocol import ChannelError
from delivery.models import Account, InboundEvent, Inbox


def open_chat(account: Account) -> ChatChannel:
    channel = account.open_channel()
    if not isinstance(channel, ChatChannel):
        raise ChannelError(f"{account.channel} is not a chat channel.")
    return channel


def inbox_of(account: Account) -> Inbox:
    return Inbox.objects.get_or_create(account=account)[0]


def lock_inbox(account: Account) -> None:
    Inbox.objects.select_for_update().get_or_create(account=account)


def note_success(account: Account) -> None:
    """The service works. A refusal is no outage, so it stays on show."""
    refusals = account.events.filter(state=InboundEvent.State.REFUSED, detail=account.last_error)
    note_contact(account, account.last_error if account.last_error and refusals.exists() else "")
