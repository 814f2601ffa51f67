from argparse import ArgumentParser
from typing import Any

from delivery.ledger.listing import COMMAND_LINE, as_json, as_line
from delivery.ledger.reconciling import reconcile_all
from delivery.models.attempts import State
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand):
    help = "Reads back every attempt that may have been sent. It posts nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        attempts = reconcile_all(actor=COMMAND_LINE)
        if options["json"]:
            self.write_json([as_json(attempt) for attempt in attempts])
            return
        for attempt in attempts:
            self.stdout.write(as_line(attempt))
        states = [attempt.state for attempt in attempts]
        self.stdout.write(
            f"{states.count(State.VERIFIED)} verified, {states.count(State.UNKNOWN)} still unknown."
        )
