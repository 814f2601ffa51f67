"""Channel accounts, set up with the `account` command."""

from delivery.models import Account
from tests.support import run


def add_account(name, channel, *flags, **options):
    run("account", "add", name, "--channel", channel, *flags, *_pairs(options))
    return Account.objects.get(name=name)


def change_account(account, *flags, **options):
    run("account", "set", account.name, *flags, *_pairs(options))
    account.refresh_from_db()


def _pairs(options):
    return [f"--set={name}={value}" for name, value in options.items()]
