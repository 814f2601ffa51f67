"""Setting up channel accounts, and testing their credentials."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parseaddr
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from delivery.channels.chat import ChatChannel, NotAuthentic
from delivery.channels.options import HANDOFF_EMAIL, KEEP_DAYS, POLL_MINUTES, REPLIES_PER_SENDER, WHEN_UNSURE
from delivery.channels.protocol import Channel, ChannelError, Identity, Option, Traits
from delivery.ledger.reasons import Reason
from delivery.models import Account, Inbox
from delivery.models.attempts import State
from provenance.addresses import parse_url
from provenance.credentials import seal
from provenance.errors import Refused
from provenance.models import Source
from provenance.text.characters import storable
from receipts.policy.purposes import purpose_named
from receipts.validation import checked_text

logger = logging.getLogger(__name__)

PUBLIC_PURPOSE = "product_spec"
PUBLIC_DAILY_CAP = 100
MAX_OPTION = 4_000
ABBREVIATED = gettext_lazy("It holds a character such as “…”, which no secret has. Copy it again, in full.")
# Counterfoil reads these straight from the row, so they cannot be given as env:VAR.
_READ_AS_STORED = {
    option.name: option
    for option in (POLL_MINUTES, KEEP_DAYS, REPLIES_PER_SENDER, WHEN_UNSURE, HANDOFF_EMAIL)
}


@dataclass(frozen=True)
class AccountState:
    kind: str  # "stopped", "failing", "working" or "untested"
    label: str
    detail: str = ""
    at: datetime | None = None


def channel_traits() -> dict[str, Traits]:
    """The channels on which an account can be added."""
    known = {name: import_string(path).traits for name, path in settings.COUNTERFOIL_CHANNELS.items()}
    return {name: traits for name, traits in known.items() if not traits.local}


def webhook_path(account: Account) -> str:
    return reverse("webhook", args=[account.name]) if issubclass(account.adapter_class, ChatChannel) else ""


def account_named(name: str) -> Account:
    if name == "web":
        Account.web()  # which a new install makes at its first use
    accounts = {account.name: account for account in Account.objects.all()}
    if name not in accounts:
        known = f"There are: {', '.join(accounts)}." if accounts else "Add one with `account add`."
        raise Refused(f"There is no account named {name[:100]!r}. {known}")
    if (channel := accounts[name].channel) not in settings.COUNTERFOIL_CHANNELS:
        raise Refused(f"The channel {channel!r} is no longer in COUNTERFOIL_CHANNELS.")
    return accounts[name]


def first_choices(traits: Traits) -> dict[str, Any]:
    """The fields in which a new account on this channel differs from the model's defaults."""
    mode = {"mode": Account.Mode.REVIEW} if traits.is_open_to_anyone else {}
    return {**mode, "daily_cap": PUBLIC_DAILY_CAP} if traits.public else mode


def add_account(name: str, channel: str, *, options: Mapping[str, str], **choices: Any) -> Account:
    """It calls no service. `choices` are as for `change_account`."""
    if channel not in settings.COUNTERFOIL_CHANNELS:
        known = ", ".join(settings.COUNTERFOIL_CHANNELS)
        raise Refused(f"Unknown channel {channel[:60]!r}. Choose one of: {known}.")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        raise Refused(_("An account's name is up to 100 letters, digits, hyphens and underscores."))
    if name == "web" and channel != "web":
        raise Refused(_("The name 'web' belongs to the chat page."))
    account = Account(name=name, channel=channel, due_at=timezone.now())
    choices = first_choices(account.traits) | choices
    account.options = {field.name: field.default for field in account.traits.fields if field.default}
    _apply(account, options, choices)
    try:
        with transaction.atomic():
            account.save()
            if account.traits.mailbox:  # mail counts from now, even if the server starts later
                Inbox.objects.create(account=account)
    except IntegrityError:
        raise Refused(_("An account named %(name)s already exists.") % {"name": name}) from None
    return account


@transaction.atomic
def change_account(account: Account, *, options: Mapping[str, str], **choices: Any) -> None:
    """`choices`: base_url, mode, audience, purpose, daily_cap, is_stopped. An empty option is removed."""
    account.refresh_from_db(from_queryset=Account.objects.select_for_update(no_key=True))
    before = (account.options, account.base_url)
    _apply(account, options, choices)
    if (account.options, account.base_url) != before:  # earlier results were for other credentials
        account.last_error, account.setup_problem, account.contact_at = "", "", None
        forget_bad_signature(account)
    account.save(update_fields=["options", "last_error", "setup_problem", "contact_at", *choices])


@transaction.atomic
def keep_renewed(account: Account, credentials: Mapping[str, str]) -> None:
    """Stores renewed credentials, unless they come from env:VAR or someone has since edited the account."""
    row = Account.objects.select_for_update(no_key=True).filter(pk=account.pk)
    renewed = {
        key: seal(value) for key, value in credentials.items() if not account.option(key).startswith("env:")
    }
    if renewed and row.get().options == account.options:
        row.update(options=account.options | renewed)


@transaction.atomic
def disconnect_account(account: Account) -> None:
    """Stops the account and deletes its credentials. An account with records cannot itself be deleted."""
    account.refresh_from_db(from_queryset=Account.objects.select_for_update(no_key=True))
    secret = account.traits.secret_names
    account.options = {key: value for key, value in account.options.items() if key not in secret}
    account.is_stopped = True
    account.save(update_fields=["options", "is_stopped"])


def is_in_the_records(account: Account) -> bool:
    captured = Source.objects.filter(channel=account.channel, account=account.name)
    return account.attempts.exists() or account.conversations.exists() or captured.exists()


def check_account(account: Account) -> tuple[Identity | None, list[str]]:
    """Whose credentials the account has, and what is wrong with them. It posts nothing."""
    identity, problems = None, []
    try:
        channel = account.open_channel()
        identity = channel.identify()
        if account.user_id and identity.id != account.user_id:
            problems.append(other_user(account, identity))
        problems += _reported(channel, "problems")
    except ChannelError as error:  # the check did not finish, so `setup_problem` stays as it was
        return identity, [*map(account.without_secrets, problems), note_contact(account, error)]
    problems = [storable(account.without_secrets(problem)) for problem in problems]
    account.setup_problem = " ".join(problems)
    account.save(update_fields=["setup_problem"])
    note_contact(account)
    return identity, problems


def doubts_about(account: Account) -> list[str]:
    """What the service shows that may be wrong, though a check passes."""
    with suppress(ChannelError):
        return _reported(account.open_channel(), "doubts")
    return []


def warnings_about(account: Account) -> list[str]:
    """What will cause trouble later, though a check passes. Needs no network."""
    with suppress(ChannelError):
        return _reported(account.open_channel(), "warnings")
    return []


def _reported(channel: Channel, method: str) -> list[str]:
    """Each of these methods is optional, and an adapter need not have a base class."""
    return getattr(channel, method, list)()


def note_contact(account: Account, error: Exception | str = "") -> str:
    """Records how a check, poll or webhook went. Returns the error in a form that is safe to store."""
    detail = storable(account.without_secrets(str(error)))
    if detail and detail != account.last_error:
        logger.warning("Account %s: %s", account.name, detail)
    account.last_error, account.contact_at = detail, timezone.now()
    Account.objects.filter(pk=account.pk).update(last_error=detail, contact_at=account.contact_at)
    return detail


def note_bad_signature(account: Account, error: NotAuthentic) -> None:
    """Anyone can send a bad signature, so it is recorded only if no good webhook came in the last hour."""
    now = timezone.now()
    if (
        not error.may_be_a_probe
        and not account.events.filter(received_at__gt=now - timedelta(hours=1)).exists()
    ):
        inbox = Inbox.objects.get_or_create(account=account)[0]
        if not inbox.bad_signature:
            Inbox.objects.filter(pk=inbox.pk).update(bad_signature=str(error), bad_signature_at=now)


def forget_bad_signature(account: Account) -> None:
    if (refused := Inbox.objects.filter(account=account).exclude(bad_signature="")).exists():
        refused.update(bad_signature="", bad_signature_at=None)


def state_of(account: Account) -> AccountState:
    """The latest contact decides: a check, a poll, a webhook, or a send with a clear result."""
    # Where a person posts by hand there are no credentials, so only a reply that was read back counts.
    at = None if account.traits.manual else account.contact_at
    error = account.without_secrets(account.last_error)
    settled = account.attempts.filter(
        reason__in=[Reason.READ_BACK, Reason.MAIL_ACCEPTED, Reason.REFUSED]
    ).exclude(sent_at=None)
    sent = settled.order_by("-pk").first()
    if sent and sent.sent_at and (sent.sent_at > at if at else not error):
        error = "" if sent.state == State.VERIFIED else sent.detail or str(Reason.REFUSED.label)
        at = sent.sent_at
    # Only a good webhook clears this, because our own calls do not use the signing secret.
    if not error and (inbox := Inbox.objects.filter(account=account).exclude(bad_signature="").first()):
        error, at = inbox.bad_signature, inbox.bad_signature_at
    error = account.key_problem or " ".join(filter(None, [account.setup_problem, error]))
    if account.is_stopped:
        return AccountState("stopped", _("Stopped"), error, at)
    if error:
        return AccountState("failing", _("Failing"), error, at)
    return (
        AccountState("working", _("Working"), at=at) if at else AccountState("untested", _("Not tested yet"))
    )


def other_user(account: Account, identity: Identity) -> str:
    return (
        f"The account was first used as {account.handle} ({account.user_id}), "
        f"but its credentials are those of {identity.handle} ({identity.id})."
    )


def _apply(account: Account, options: Mapping[str, str], choices: Mapping[str, Any]) -> None:
    fields = {field.name: field for field in account.known_options}
    for key, option in options.items():
        if key not in fields:
            raise Refused(
                f"{account.channel} has no option {key[:40]!r}. It has: {', '.join(fields) or 'none'}."
            )
        if option:
            check_option(fields[key], option)
    changed = {key: value for key, value in options.items() if not value or value != account.option(key)}
    if help_desk := changed.get(HANDOFF_EMAIL.name):
        _require_mail_to(help_desk)
    sealed = {key: seal(value) for key, value in changed.items() if fields[key].secret}
    account.options = {key: value for key, value in (account.options | changed | sealed).items() if value}
    if missing := account.missing_options:
        raise Refused(f"{account.channel} needs " + " ".join(f"--set {key}=…" for key in missing))
    for name, value in choices.items():
        if name == "purpose":
            value = purpose_named(value) if value else None
        elif name == "base_url" and value:
            value = checked_base_url(value)
        setattr(account, name, value)
    if account.traits.own_host and not account.base_url:
        raise Refused(_("This channel needs the base URL of your installation."))
    try:
        account.full_clean(validate_unique=False)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None


def _require_mail_to(help_desk: str) -> None:
    if not settings.COUNTERFOIL_EMAIL_URL:
        raise Refused(_("Handoffs go out through a mail server. Set COUNTERFOIL_EMAIL_URL first."))
    sender = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].lower()
    if sender.endswith("@localhost"):
        raise Refused(_("Bounces go to COUNTERFOIL_EMAIL_FROM. Set it to a mailbox that someone reads."))
    if sender == help_desk.lower():
        raise Refused(_("A help desk drops mail from its own address. Set another COUNTERFOIL_EMAIL_FROM."))


def check_option(option: Option, value: str) -> None:
    option = _READ_AS_STORED.get(option.name, option)
    checked_text(value, name=f"option {option.name}", limit=MAX_OPTION)
    if value.startswith("env:") and option.name not in _READ_AS_STORED:
        is_valid = bool(re.fullmatch(r"env:[A-Za-z_]\w*", value))
        rule = _("After env: comes the name of an environment variable.")
    elif is_abbreviated(option, value):
        is_valid, rule = False, str(ABBREVIATED)
    elif option.choices:
        is_valid = value.lower() in option.choices
        rule = _("Choose one of: %(choices)s.") % {"choices": ", ".join(option.choices)}
    else:
        is_valid, rule = bool(re.fullmatch(option.pattern or ".*", value, re.DOTALL)), str(option.help)
    if not is_valid:
        raise Refused(f"{option.name}: {rule}")


def is_abbreviated(option: Option, value: str) -> bool:
    """A service's settings page shows a secret with “…” or “•••”, and a word processor curls its quotes."""
    is_copied = option.secret and not option.is_password
    return is_copied and any(not (character.isascii() or character.isalnum()) for character in value)


def checked_base_url(text: str) -> str:
    url = parse_url(text.strip())
    if url.username or url.password or url.search or url.hash:
        raise Refused(_("A base URL has no credentials, query or fragment."))
    return url.href.rstrip("/")
