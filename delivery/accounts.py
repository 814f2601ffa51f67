"""Setting up channel accounts, and testing their credentials."""

import re
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from delivery.channels.protocol import ChannelError, Identity
from delivery.models import Account
from provenance.addresses import parse_url
from provenance.runtime.errors import Refused
from receipts.policy.purposes import purpose_named
from receipts.requests import checked_text

PUBLIC_PURPOSE = "product_spec"
PUBLIC_DAILY_CAP = 100
MAX_OPTION = 4_000


def account_named(name: str) -> Account:
    accounts = {account.name: account for account in Account.objects.all()}
    if name not in accounts:
        known = f"There are: {', '.join(accounts)}." if accounts else "Add one with `account add`."
        raise Refused(f"There is no account named {name[:100]!r}. {known}")
    if (channel := accounts[name].channel) not in settings.COUNTERFOIL_CHANNELS:
        raise Refused(f"The channel {channel!r} is no longer in COUNTERFOIL_CHANNELS.")
    return accounts[name]


def add_account(name: str, channel: str, *, options: Mapping[str, str], **choices: Any) -> Account:
    """Needs no network. `choices` are as for `change_account`."""
    if channel not in settings.COUNTERFOIL_CHANNELS:
        known = ", ".join(settings.COUNTERFOIL_CHANNELS)
        raise Refused(f"Unknown channel {channel[:60]!r}. Choose one of: {known}.")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        raise Refused("An account's name is up to 100 letters, digits, hyphens and underscores.")
    if name == "web" and channel != "web":
        raise Refused("The name 'web' belongs to the chat page.")
    account = Account(name=name, channel=channel, due_at=timezone.now())
    if account.traits.public:
        choices = {"mode": Account.Mode.REVIEW, "daily_cap": PUBLIC_DAILY_CAP, **choices}
    _apply(account, options, choices)
    try:
        with transaction.atomic():
            account.save()
    except IntegrityError:
        raise Refused(f"An account named {name!r} already exists. Change it with `account set`.") from None
    return account


@transaction.atomic
def change_account(account: Account, *, options: Mapping[str, str], **choices: Any) -> None:
    """`choices`: base_url, mode, audience, purpose (code), daily_cap, is_stopped. Empty options go."""
    account.refresh_from_db(from_queryset=Account.objects.select_for_update(no_key=True))
    _apply(account, options, choices)
    account.save(update_fields=["options", *choices])


def check_account(account: Account) -> tuple[Identity | None, list[str]]:
    """Whose credentials the account has, and what is wrong with them. It posts nothing."""
    identity, problems = None, []
    try:
        channel = account.open_channel()
        identity = channel.identify()
        if account.user_id and identity.id != account.user_id:
            problems.append(other_user(account, identity))
        problems += getattr(channel, "problems", list)()
    except ChannelError as error:
        problems.append(str(error))
    return identity, [account.without_secrets(problem) for problem in problems]


def other_user(account: Account, identity: Identity) -> str:
    return (
        f"The account was first used as {account.handle} ({account.user_id}), "
        f"but its credentials are those of {identity.handle} ({identity.id})."
    )


def _apply(account: Account, options: Mapping[str, str], choices: Mapping[str, Any]) -> None:
    known = (*account.traits.required_options, *account.traits.optional_options)
    for key, option in options.items():
        if key not in known:
            raise Refused(
                f"{account.channel} has no option {key[:40]!r}. It has: {', '.join(known) or 'none'}."
            )
        if option:
            _check_option(key, option)
    account.options = {key: value for key, value in {**account.options, **options}.items() if value}
    if account.missing_options:
        raise Refused(
            f"{account.channel} needs " + " ".join(f"--set {key}=…" for key in account.missing_options)
        )
    for name, value in choices.items():
        if name == "purpose":
            value = purpose_named(value) if value else None
        elif name == "base_url" and value:
            value = _base_url(value)
        setattr(account, name, value)
    try:
        account.full_clean(validate_unique=False)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None


def _check_option(key: str, value: str) -> None:
    checked_text(value, name=f"option {key}", limit=MAX_OPTION)
    if value.startswith("env:") and not re.fullmatch(r"env:[A-Za-z_]\w*", value):
        raise Refused(f"After env:, the option {key} needs the name of an environment variable.")
    if key == "poll_minutes" and not re.fullmatch(r"[0-9]{1,4}", value):
        raise Refused("poll_minutes is a whole number of minutes; 0 switches polling off.")


def _base_url(text: str) -> str:
    url = parse_url(text.strip())
    if url.username or url.password or url.search or url.hash:
        raise Refused("A base URL has no credentials, query or fragment.")
    return url.href.rstrip("/")
