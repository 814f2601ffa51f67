from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.contrib.admin.models import ADDITION
from django.utils.translation import gettext_noop

from delivery.accounts import (
    account_named,
    add_account,
    change_account,
    check_account,
    doubts_about,
    warnings_about,
)
from delivery.desk.account_form import values_of
from delivery.desk.audit import change_message
from delivery.ledger.listing import COMMAND_LINE
from delivery.models import Account
from delivery.public.opt_outs import opt_in, opt_out
from provenance.errors import Refused
from provenance.kinds import Audience
from provenance.management.base import CounterfoilCommand

CHOICES = ("base_url", "mode", "audience", "purpose", "daily_cap")


class Command(CounterfoilCommand):
    help = "Adds, changes, lists and checks channel accounts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="list the accounts")
        for action, summary in {
            "add": "add an account",
            "set": "change an account",
            "check": "test the credentials, and say what is missing",
            "stop": "hold everything that the account would send",
            "start": "let the account send again",
            "opt-out": "never reply to this author on the account's channel",
            "opt-in": "take back an opt-out",
        }.items():
            command = actions.add_parser(action, help=summary, argument_default=SUPPRESS)
            command.add_argument("name", metavar="NAME")
            if action == "add":
                command.add_argument("--channel", required=True, metavar="C")
            if action in ("add", "set"):
                _add_choices(command)
            if action.startswith("opt-"):
                command.add_argument("author", metavar="AUTHOR", help="their id on the service, or @handle")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "list":
            self.stdout.write("\n".join(map(_describe, Account.objects.all())) or "No accounts.")
            return
        choices = {name: options[name] for name in CHOICES if name in options}
        pairs = dict(map(_pair, options.get("pairs", [])))
        if action == "add":
            account = add_account(options["name"], options["channel"].lower(), options=pairs, **choices)
            self.log(change_message({}, values_of(account)), account, ADDITION)
            self.stdout.write(f"Added {_describe(account)}")
            return
        account = account_named(options["name"])
        if action == "check":
            self._check(account)
        elif action == "opt-out":
            opt_out(account.channel, options["author"], actor=COMMAND_LINE)
            self.log(gettext_noop("Recorded an opt-out."), account)
            self.stdout.write(f"{options['author']} gets no replies on {account.channel}.")
        elif action == "opt-in":
            if not opt_in(account.channel, options["author"]):
                raise Refused(f"No opt-out on {account.channel} is recorded under {options['author']!r}.")
            self.log(gettext_noop("Took back an opt-out."), account)
            self.stdout.write(f"{options['author']} can be replied to again.")
        elif action == "set":
            before = values_of(account)
            change_account(account, options=pairs, **choices)
            self.log(change_message(before, values_of(account)), account)
            self.stdout.write(_describe(account))
        else:
            was_stopped = account.is_stopped
            change_account(account, options={}, is_stopped=action == "stop")
            if account.is_stopped != was_stopped:
                self.log("Stopped sending." if account.is_stopped else "Resumed sending.", account)
            self.stdout.write(_describe(account))

    def _check(self, account: Account) -> None:
        identity, problems = check_account(account)
        if identity and account.traits.manual:
            self.stdout.write(f"{account.name}: no credentials to test. A person posts as {identity.handle}.")
        elif identity:
            self.stdout.write(
                f"{account.name}: signed in as {identity.handle or identity.id} ({identity.id})."
            )
        for warning in warnings_about(account) + (doubts_about(account) if identity else []):
            self.stdout.write(f"Warning: {warning}")
        if problems:
            raise Refused("\n".join(problems))


def _add_choices(parser: ArgumentParser) -> None:
    parser.add_argument("--base-url", metavar="URL", help="replaces the service's scheme and host")
    parser.add_argument(
        "--mode", choices=Account.Mode.values, help="public and email accounts start in review"
    )
    parser.add_argument("--audience", choices=Audience.values, help="internal: staff only, never public")
    parser.add_argument("--purpose", metavar="P", help="the purpose of its questions")
    parser.add_argument("--daily-cap", type=cap, metavar="N|none", help="the most posts in 24 hours")
    parser.add_argument(
        "--set", dest="pairs", action="append", metavar="KEY=VALUE", help="env:VAR is read when it is used"
    )


def cap(text: str) -> int | None:
    return None if text.lower() == "none" else int(text)


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise Refused("--set takes KEY=VALUE.")  # without the text, which may be a secret
    return key.strip(), value.strip()


def _describe(account: Account) -> str:
    facts = [
        account.channel,
        f"{account.mode} mode",
        account.handle and f"as {account.handle}",
        account.purpose and f"purpose {account.purpose.code}",
        account.is_internal and "internal audience",
        account.daily_cap is not None and f"at most {account.daily_cap} posts in 24 hours",
        account.is_stopped and "STOPPED",
        account.setup_problem,
        account.key_problem or (account.last_error and f"last error: {account.last_error}"),
    ]
    return f"{account.name}: {', '.join(str(fact) for fact in facts if fact)}"
