from argparse import ArgumentParser
from typing import Any

from delivery.accounts import account_named
from delivery.ledger.listing import as_json, as_line
from delivery.models import Attempt
from delivery.models.attempts import State
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand):
    help = "Lists delivery attempts, oldest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--account", metavar="NAME")
        parser.add_argument("--state", choices=State.values)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, account: str | None, state: str | None, **options: Any) -> None:
        attempts = account_named(account).attempts.all() if account else Attempt.objects.all()
        attempts = attempts.filter(state=state) if state else attempts
        rows = attempts.select_related("account").order_by("pk").iterator()
        if options["json"]:
            self.write_json([as_json(attempt) for attempt in rows])
        else:
            self.stdout.write("\n".join(map(as_line, rows)) or "No attempts.")
