"""A chat account's incoming side: its channel, its lock and its last error."""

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
    """Clears the account's last error, unless that is about a refused event, which staff must still see."""
    refusals = account.events.filter(state=InboundEvent.State.REFUSED, detail=account.last_error)
    note_contact(account, account.last_error if account.last_error and refusals.exists() else "")
