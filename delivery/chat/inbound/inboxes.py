"""The accounts that take webhooks."""

import logging

from django.conf import settings
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from delivery.channels.chat import ChatChannel
from delivery.channels.protocol import ChannelError
from delivery.models import Account, InboundEvent, Inbox
from provenance.text.characters import storable

logger = logging.getLogger(__name__)


def chat_accounts(kind: type = ChatChannel) -> QuerySet[Account]:
    in_use = Account.objects.filter(channel__in=settings.COUNTERFOIL_CHANNELS).values_list(
        "channel", flat=True
    )
    names = [
        name for name in set(in_use) if issubclass(import_string(settings.COUNTERFOIL_CHANNELS[name]), kind)
    ]
    return Account.objects.filter(channel__in=names)


def open_chat(account: Account) -> ChatChannel:
    channel = account.open_channel()
    if not isinstance(channel, ChatChannel):
        raise ChannelError(f"{account.channel} is not a chat channel.")
    return channel


def inbox_of(account: Account) -> Inbox:
    return Inbox.objects.get_or_create(account=account)[0]


def lock_inbox(account: Account) -> None:
    Inbox.objects.select_for_update().get_or_create(account=account)


def report(account: Account, error: Exception) -> str:
    """Shows the error on the account and in the log, and returns it in a form that is safe to store."""
    detail = storable(account.without_secrets(str(error)))
    if Account.objects.filter(pk=account.pk).exclude(last_error=detail).update(last_error=detail):
        logger.warning("Account %s: %s", account.name, detail)
    return detail


def clear_passing_error(account: Account) -> None:
    """The service works again. A refusal is no outage, so it stays on show."""
    refusals = account.events.filter(state=InboundEvent.State.REFUSED)
    if account.last_error and not refusals.filter(detail=account.last_error).exists():
        Account.objects.filter(pk=account.pk, last_error=account.last_error).update(last_error="")
